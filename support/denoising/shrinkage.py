"""How much of its miss a node keeps.

A guess's error is normal with variance τ². For most nodes, the core, τ² is a shared
level times a shape. For the rest it is one of a ladder of larger values, the tails.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from support.denoising.guess import blocks
from support.denoising.settings import Settings

SAMPLE = 8192  # The law is fitted on at most so many misses.
LEVELS, ROUNDS = 48, 6
RUNG = 10.0  # Each tail has so many times the variance of the last.
WILD = 1e3  # A tail this far beyond a typical squared miss holds no ordinary values.


@dataclass(frozen=True)
class Misses:
    """Each node's value less its guess, and what is known of the variance of that.

    ``noise`` is σ², infinite where there is no value. The core's τ² follows one of the
    ``shapes``, and ``extra`` is added to every τ². A miss within ``step`` is never in
    a tail: a count may be so far off by chance.
    """

    miss: np.ndarray
    noise: np.ndarray
    shapes: list[np.ndarray]
    extra: np.ndarray
    step: np.ndarray

    def at(self, nodes: np.ndarray | slice) -> "Misses":
        shapes = [shape[nodes] for shape in self.shapes]
        return Misses(
            self.miss[nodes],
            self.noise[nodes],
            shapes,
            self.extra[nodes],
            self.step[nodes],
        )

    @property
    def coarse(self) -> bool:
        """Whether most misses are within a step, as for small counts."""
        within = abs(self.miss) < self.step
        return bool(within[np.isfinite(self.noise)].mean() > 0.5)

    def log_density(self, errors: np.ndarray, in_tail: bool = False) -> np.ndarray:
        """Of each miss, for each row of τ². It is 0 where there is no value."""
        seen = np.isfinite(self.noise)
        variance = errors + self.extra + np.where(seen, self.noise, 0)
        density = -(np.log(variance) + self.miss**2 / variance) / 2
        return np.where(
            seen, density - 1e3 * (in_tail & (abs(self.miss) < self.step)), 0
        )


@dataclass(frozen=True)
class Law:
    """The ``chances`` of each level and shape, and the ``shares`` of core and tails."""

    levels: np.ndarray
    chances: np.ndarray  # Shape (shapes, levels).
    tails: np.ndarray
    shares: np.ndarray  # The core's comes first.
    typical: float
    log_likelihood: float

    @property
    def looks_normal(self) -> bool:
        """Whether the tails are all but empty, and τ² does not follow the guess."""
        ordinary = self.shares[1:][self.tails <= WILD * self.typical].sum()
        return bool(ordinary < 0.01 and self.chances[1:3].sum() < 0.9)


class Shrunk(NamedTuple):
    """Posterior means for each node, over the law's levels, shapes and tails."""

    keep: np.ndarray  # k = τ² / (τ² + σ²).
    keep_squared: np.ndarray
    variance: np.ndarray  # kσ², or τ² where there is no value.
    precision: np.ndarray  # 1 / (τ² + σ²): the node's weight in the next guesses.
    wild: np.ndarray  # The chance of a wild tail.
    spread: np.ndarray  # The standard deviation of ``variance`` over the cores.


def typical_square(miss: np.ndarray) -> float:
    """The variance of normal misses, from the smallest nine tenths of the squares."""
    squares = np.sort(miss**2)
    trimmed = squares[: len(squares) - len(squares) // 10].mean() / 0.623
    return float(trimmed or np.median(squares[squares > 0]) if squares.any() else 1)


def ladder(squares: np.ndarray, start: float) -> np.ndarray:
    """Tail variances from ``start`` up: the first two, and each that a miss is near."""
    rungs = np.round(np.log(squares[squares > start] / start) / np.log(RUNG))
    return start * RUNG ** np.union1d([0, 1], rungs)


def fit_law(misses: Misses, settings: Settings, told: bool = True) -> Law:
    """The shares by expectation-maximisation, and a posterior for the core.

    Its prior is flat in a typical node's k or, if the noise was not ``told`` but taken
    from these same misses, in the logarithm of the level.
    """
    seen = np.flatnonzero(np.isfinite(misses.noise))
    typical = max(
        typical_square(misses.miss[seen]), np.median(misses.step[seen]) ** 2 / 16
    )
    tails = ladder(misses.miss[seen] ** 2, settings.tail_start * typical)
    sample = misses.at(seen[:: len(seen) // SAMPLE + 1])
    usual = np.median(sample.noise) + 1e-12 * typical
    levels = (typical + usual) * np.geomspace(1e-4, 10, LEVELS)

    cores = np.vstack([np.outer(levels, shape) for shape in sample.shapes])
    in_core, in_tails = (
        sample.log_density(cores),
        sample.log_density(tails[:, None], True),
    )
    largest = np.maximum(in_core.max(axis=0), in_tails.max(axis=0))
    in_core, in_tails = np.exp(in_core - largest), np.exp(in_tails - largest)
    flat_in_k = told * np.tile(
        np.log(levels / (levels + usual) ** 2), len(sample.shapes)
    )

    shares = np.append(0.9, np.full(len(tails), 0.1 / len(tails)))
    for _ in range(ROUNDS):
        fits = np.log(shares[0] * in_core + shares[1:] @ in_tails + 1e-300).sum(axis=1)
        chances = softmax(fits + flat_in_k)
        shares = mixture_shares(np.vstack([chances @ in_core, in_tails]), shares)
    likelihood = float(chances @ fits + largest.sum())
    return Law(levels, chances.reshape(-1, LEVELS), tails, shares, typical, likelihood)


def mixture_shares(densities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Steps of expectation-maximisation. No part is ever left quite empty."""
    for _ in range(20):
        members = shares * (densities @ (1 / (shares @ densities + 1e-300))) + 0.01
        shares = members / members.sum()
    return shares


def shrink(misses: Misses, law: Law, caution: float = 0.0) -> Shrunk:
    """Average over the cores that the law allows, and within each over the tails.

    With ``caution``, that share of the core is taken to be a rung wider than the rest.
    """
    parts = [_shrink(misses.at(b), law, caution) for b in blocks(len(misses.miss))]
    return Shrunk(*np.hstack(parts))


def _shrink(misses: Misses, law: Law, caution: float) -> Shrunk:
    in_tails = misses.log_density(law.tails[:, None], True) + np.log(
        law.shares[1:, None]
    )
    is_wild = law.tails[:, None] > WILD * law.typical
    in_tails[is_wild & np.isinf(misses.noise)] = -np.inf  # A gap holds no broken value.
    errors = law.tails[:, None] + misses.extra
    within = softmax(in_tails, axis=0)
    tails = np.array(
        [(within * m).sum(axis=0) for m in (*_moments(errors, misses.noise), is_wild)]
    )
    log_tails = in_tails.max(axis=0) - np.log(within.max(axis=0))  # log Σ exp.

    total, variance_squared = np.zeros_like(tails), 0
    widths, split = np.array([[1], [RUNG]]), np.array([[1 - caution], [caution]])
    widths, split = widths[split[:, 0] > 0], split[split[:, 0] > 0]
    for chance, core in _cores(law, misses.shapes):
        in_core = misses.log_density(widths * core) + np.log(law.shares[0] * split)
        belief = softmax(np.vstack([in_core, log_tails]), axis=0)
        moments = _moments(widths * core + misses.extra, misses.noise)
        given = belief[-1] * tails
        given[:-1] += [(belief[:-1] * moment).sum(axis=0) for moment in moments]
        total += chance * given
        variance_squared += chance * given[2] ** 2
    spread = (variance_squared - total[2] ** 2).clip(0) ** 0.5
    return Shrunk(*np.vstack([total, spread]))


def _cores(law: Law, shapes: list[np.ndarray]) -> Iterator[tuple[float, np.ndarray]]:
    likely = np.where(law.chances > 0.01 * law.chances.max(), law.chances, 0)
    for shape, level in np.argwhere(likely):
        yield likely[shape, level] / likely.sum(), law.levels[level] * shapes[shape]


def _moments(errors: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, ...]:
    """The first four fields of ``Shrunk``, for each row of τ²."""
    precision = 1 / (errors + noise)
    keep = errors * precision
    with np.errstate(divide="ignore"):
        variance = 1 / (1 / errors + 1 / noise)
    return keep, keep**2, variance, precision
