"""How much of the misses is noise, when the caller does not say."""

from typing import NamedTuple

import numpy as np

from support.denoising.convolution import Filters, Smoothed
from support.denoising.guess import Guess
from support.denoising.settings import Settings


class Opinion(NamedTuple):
    """The noise variance if one model were true, and its mean absolute miss."""

    noise: float
    miss: float


def noise_level(
    smoothed: Smoothed,
    trend: Guess,
    spectral: Guess,
    y: np.ndarray,
    weight: np.ndarray,
    filters: Filters,
    settings: Settings,
) -> float:
    """The Laplacian field's opinion, unless a smoother one predicts clearly better."""
    seen = weight > 0
    misses = (abs(y - spectral.mean) * weight**0.5)[seen]
    rough, *smoother = [
        *(field(family, trend, y, weight, filters, settings) for family in smoothed),
        Opinion(np.mean(misses**2), misses.mean()),  # All that it misses is noise.
    ]
    # Calling signal noise is the costly mistake. Many neighbours make it less likely.
    fee = settings.smoother_fee / seen.sum() * min(1, 6 / filters.links)
    best = min(smoother, key=lambda opinion: opinion.miss)
    return best.noise if best.miss * np.exp(fee) < rough.miss else rough.noise


def field(
    guesses: list[Guess],
    trend: Guess,
    y: np.ndarray,
    weight: np.ndarray,
    filters: Filters,
    settings: Settings,
) -> Opinion:
    """Average over the penalty t of a field whose posterior mean is these filters."""
    seen = weight > 0
    root = weight[seen] ** 0.5
    residual = root * (y - trend.mean)[seen]
    figures = [
        _figures(root * (y - guess.mean)[seen], 1 - guess.doubt[seen], residual)
        for guess in guesses
    ]
    log_t = np.log(filters.penalties)
    fine, step = np.linspace(log_t[0], log_t[-1], 200, retstep=True)
    slope, free, noise, miss = (
        np.interp(fine, log_t, f) for f in zip(*figures, strict=True)
    )
    log_p = step * slope.cumsum() + _log_beta(
        1 - free, settings.kept_prior, filters.links
    )
    p = np.exp(log_p - log_p.max()) * np.gradient(free).clip(1e-12)
    return Opinion(p @ noise / p.sum(), p @ miss / p.sum())


def _figures(miss: np.ndarray, free: np.ndarray, residual: np.ndarray) -> list[float]:
    """For one t: dℓ/dlog t, the mean of 1 − h, the likeliest noise, the mean miss."""
    e = free * miss
    slope = len(e) / 2 * e @ (e - free * residual) / (abs(e @ residual) + 1e-30)
    return [slope, free.mean(), e @ miss / len(e), abs(miss).mean()]


def _log_beta(x: np.ndarray, a: float, b: float) -> np.ndarray:
    return (a - 1) * np.log(x + 1e-9) + (b - 1) * np.log(1 - x + 1e-9)
