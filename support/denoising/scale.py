"""The scale on which to smooth: the values' own, or one like their logarithm."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from support.denoising.settings import Settings
from support.denoising.shrinkage import SAMPLE, Misses, fit_law

LARGEST = 1e50  # On the working scale, so that the square of any code stays finite.
CHANCE = 4  # A count may lie so many Poisson errors from its mean.


@dataclass(frozen=True)
class Scale:
    """z = (y − centre) / unit or, if ``curved``, z = asinh(y / unit).

    That is log y and a constant where y is well above the unit, but takes any number.
    """

    unit: float
    centre: float = 0.0
    curved: bool = False

    def forward(self, y: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            z = ((y - self.centre) / self.unit).clip(-LARGEST, LARGEST)
        return np.arcsinh(z) if self.curved else z

    def back(self, z: np.ndarray) -> np.ndarray:
        return self.centre + self.unit * (np.sinh(z) if self.curved else z)

    def stretch(self, z: np.ndarray) -> np.ndarray:
        """dy/dz."""
        return self.unit * (np.cosh(z) if self.curved else np.ones_like(z))

    def tangent(self, y: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """z and dy/dz by the tangent at ``near``, where noise keeps a mean of zero."""
        stretch = self.stretch(near)
        z = self.forward(y)
        if self.curved:
            z = near + (np.sinh(z) - np.sinh(near)) / np.cosh(near)
        return np.where(np.isnan(y), 0, z), stretch


def least_step(known: np.ndarray) -> float:
    """The smallest difference between two values: 1 for counts."""
    distinct = np.unique(known)
    return float(np.diff(distinct).min()) if len(distinct) > 1 else 0.0


def counting_error(guess: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The Poisson error of a count near ``guess``, in units of the values' least step.

    It is negligible unless the values are coarse, as small counts and 0/1 answers are.
    """
    known = values[~np.isnan(values)]
    step, zero = least_step(known), np.quantile(known, 0.1, method="lower")
    return np.sqrt(step) * np.sqrt(abs(guess - zero) + step)


def choose_scale(
    values: np.ndarray,
    noise: np.ndarray,
    adjacency: sparse.csr_array,
    settings: Settings,
) -> Scale:
    """The one on which a quick guess's misses are likeliest. Unknown values are NaN."""
    seen = np.flatnonzero(~np.isnan(values))
    known, centre = values[seen], float(np.median(values[seen]))
    distances = abs(known - centre)
    unit = np.median(distances[distances > 0]) if distances.any() else noise[seen].max()
    plain = Scale(float(unit), centre)
    positive = known.max() > 0 and np.mean(known >= 0) >= 0.9
    if not positive or len(np.unique(known)) < 3:
        return plain

    low, middle = np.quantile(known[known > 0], [0.05, 0.5])
    # A curve that bends within a few steps would stretch small counts far apart.
    units = np.maximum([middle, low / 4], CHANCE * least_step(known))
    scales = [plain, *(Scale(unit, curved=True) for unit in units)]
    sample = seen[:: 4 * len(seen) // SAMPLE + 1]
    around = typical_neighbour(values, adjacency)[sample]
    errors = noise[sample] if noise[seen].any() else counting_error(around, values)
    fits = [_fit(scale, values[sample], errors, around, settings) for scale in scales]
    return scales[int(np.argmax(fits - settings.scale_fee * np.array([0, 1, 1])))]


def typical_neighbour(values: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """A guess that no scale and no wild value can sway: a regression on the ranks."""
    seen, ordered = ~np.isnan(values), np.sort(values[~np.isnan(values)])
    ends = [np.searchsorted(ordered, values[seen], side) for side in ("left", "right")]
    ranks = np.zeros(len(values))
    ranks[seen] = np.mean(ends, axis=0) / len(ordered) - 0.5
    around = adjacency @ ranks / (adjacency @ seen.astype(float)).clip(1e-300)
    slope = around @ ranks / (around[seen] @ around[seen] + 1e-300)
    return ordered[
        ((slope * around + 0.5) * len(ordered)).astype(int).clip(0, len(ordered) - 1)
    ]


def _fit(
    scale: Scale,
    y: np.ndarray,
    noise: np.ndarray,
    guess: np.ndarray,
    settings: Settings,
) -> float:
    """The log density of y itself, so that scales can be compared."""
    z, flat = scale.forward(y), np.ones(len(y))
    stretch = scale.stretch(z)
    misses = Misses(
        z - scale.forward(guess), (noise / stretch) ** 2, [flat], 0 * flat, 0 * flat
    )
    law = fit_law(misses, settings)
    return law.log_likelihood - float(np.log(stretch).sum())
