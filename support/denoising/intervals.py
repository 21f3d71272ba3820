"""The variance to report: wide enough for the nodes that stand out."""

import numpy as np
from scipy.special import stdtrit

from support.denoising.shrinkage import Law, Misses, shrink


def given_noise(
    keep: np.ndarray, misses: Misses, law: Law, caution: float
) -> np.ndarray:
    """The mean squared error of keeping ``keep``, if the tails are heavier than fitted.

    Noise hides the tails, and the nodes in them are the ones that people look for.
    """
    wary = shrink(misses, law, caution)
    gap = (wary.keep_squared - 2 * wary.keep * keep + keep**2).clip(0)  # E (k - keep)².
    decided = (wary.wild > 0.5) | (misses.noise == 0)  # There the gap is only rounding.
    with np.errstate(divide="ignore"):
        least = 1 / np.sum(1 / misses.noise)  # Were all the values of one number.
    # All nodes share one level, so allow for its being a deviation too low.
    variance = (wary.variance + wary.spread).clip(max=misses.noise)
    return (variance + np.where(decided, 0, gap * misses.miss**2)).clip(least)


def unknown_noise(
    keep: np.ndarray, total: np.ndarray, ceiling: np.ndarray, count: int
) -> np.ndarray:
    """The worse of two errors: with no noise at all, and with as much as can be.

    ``total`` is the variance of each miss, and ``count`` the number of values.
    """
    noisy = (2 * keep - 1).clip(0) * np.minimum(total, ceiling)
    return ((1 - keep) ** 2 * total + noisy) * (stdtrit(count - 1, 0.975) / 1.96) ** 2
