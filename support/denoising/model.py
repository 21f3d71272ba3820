"""The steps of the method, in order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from support.denoising import intervals
from support.denoising.blend import FEATURE_RANK, Blend, Blender
from support.denoising.scale import (
    CHANCE,
    Scale,
    choose_scale,
    counting_error,
    least_step,
)
from support.denoising.settings import Settings
from support.denoising.shrinkage import (
    RUNG,
    Law,
    Misses,
    Shrunk,
    fit_law,
    shrink,
    typical_square,
)
from support.graph import Graph
from support.limits import require_memory

PASSES = 3  # Of guessing and shrinking, at most.
SETTLED = 0.1  # They stop once the weights change by less than this on average.


class Posterior(NamedTuple):
    """The arrays and ``attrs`` of :func:`support.denoise`; ``wild`` is a mask."""

    estimate: np.ndarray
    std: np.ndarray
    wild: np.ndarray
    noise: float
    parts: tuple[str, ...]
    logarithmic: bool


@dataclass(frozen=True)
class Readings:
    """Values, NaN if unknown, and standard errors: upper bounds, unless ``told``."""

    values: np.ndarray
    errors: np.ndarray
    told: bool

    @cached_property
    def seen(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @cached_property
    def known_errors(self) -> np.ndarray:
        """0 where the noise is unknown, and infinite where the value is."""
        return np.where(self.seen, self.errors if self.told else 0, np.inf)


class Pass(NamedTuple):
    """A round of guessing and shrinking. ``z`` is its estimate on the working scale."""

    blend: Blend
    misses: Misses
    law: Law
    shrunk: Shrunk
    z: np.ndarray


def posterior(
    graph: Graph,
    values: np.ndarray,
    *,
    noise: np.ndarray | float | None = None,
    max_noise: float = np.inf,
    settings: Settings | None = None,
) -> Posterior:
    """:func:`support.denoise` on arrays in the nodes' order; NaN is unknown."""
    n, width = graph.n_nodes, min(graph.features.shape[1], FEATURE_RANK)
    memory = (1800 + 24 * width) * n + 40 * graph.adjacency.nnz + 2e8
    require_memory(memory, f"denoising {n:,} nodes")
    errors = np.full(n, max_noise if noise is None else noise, dtype=float)
    readings, settings = (
        Readings(values, errors, noise is not None),
        settings or Settings(),
    )
    seen = readings.seen
    if (
        values[seen].min() == values[seen].max()
        and not readings.known_errors[seen].any()
    ):
        std = np.where(seen, errors, np.inf)  # Equal values say nothing of the scale.
        return Posterior(
            np.full(n, values[seen][0]), std, np.zeros(n, bool), 0.0, (), False
        )

    scale = choose_scale(values, readings.known_errors, graph.adjacency, settings)
    last = last_pass(readings, scale, Blender(graph, seen, settings), settings)
    return answer(last, readings, scale, settings)


def last_pass(
    readings: Readings, scale: Scale, blender: Blender, settings: Settings
) -> Pass:
    """Guess and shrink in turn, each time weighing a node by its last precision."""
    own = scale.forward(np.where(readings.seen, readings.values, scale.centre))
    weight, near = first_weights(own, readings, scale, settings), own
    for count in range(1, PASSES + 1):
        z, stretch = scale.tangent(readings.values, near)
        blend = blender(z, weight)
        misses = misses_of(blend, z, weight, stretch, readings, scale)
        shrunk = shrink(misses, law := fit_law(misses, settings, readings.told))
        estimate = _between(blend.mean, shrunk.keep * misses.miss, own, readings.seen)
        if count == PASSES:
            break

        before, weight = weight, precisions(misses, settings)
        change = abs(before / before.sum() - weight / weight.sum())
        if change.sum() < SETTLED and not (scale.curved and readings.told):
            break
        near = np.where(readings.told & (shrunk.wild < 0.5), estimate, own)
    return Pass(blend, misses, law, shrunk, estimate)


def misses_of(
    blend: Blend,
    z: np.ndarray,
    weight: np.ndarray,
    stretch: np.ndarray,
    readings: Readings,
    scale: Scale,
) -> Misses:
    """An unknown noise is what the guesses suggest, within the caller's bound."""
    miss = np.where(readings.seen, z - blend.mean, 0)
    noise = (readings.errors / stretch).clip(max=1e9) ** 2
    if not readings.told:
        noise = noise.clip(max=min(blend.noise, np.average(miss**2, weights=weight)))
    noise[~readings.seen] = np.inf
    offered = shapes(blend, noise, typical_square(miss[readings.seen]))
    step = by_chance(blend.mean, readings, scale)
    misses = Misses(miss, noise, offered, blend.gap, step)
    if misses.coarse and not readings.told:
        # Among coarse values, misses that grow with the guess are noise that does.
        return replace(misses, shapes=offered[:1])
    return misses


def by_chance(guess: np.ndarray, readings: Readings, scale: Scale) -> np.ndarray:
    """Small counts are skewed: one may be a few Poisson errors from its guess.

    Rounded measurements look like counts, so the standard errors have their say too.
    """
    poisson = CHANCE * counting_error(scale.back(guess), readings.values)
    stated = CHANCE * readings.errors + least_step(readings.values[readings.seen])
    return np.fmin(poisson, stated) / scale.stretch(guess)


def _between(
    guess: np.ndarray, move: np.ndarray, own: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """The guess plus the move, but not past the value, as a tangent might go."""
    moved = guess + move
    return np.where(
        seen, moved.clip(np.minimum(guess, own), np.maximum(guess, own)), moved
    )


def first_weights(
    own: np.ndarray, readings: Readings, scale: Scale, settings: Settings
) -> np.ndarray:
    """The precisions, were the median the only guess. A wild value has almost none."""
    median = np.full(len(own), np.median(own[readings.seen]))
    miss = np.where(readings.seen, own - median, 0)
    noise = (readings.known_errors / scale.stretch(own)) ** 2
    # These misses still hold what the graph will explain, so the tails start later.
    lenient = replace(settings, tail_start=RUNG**2 * settings.tail_start)
    step = RUNG * by_chance(median, readings, scale)
    misses = Misses(miss, noise, [np.ones(len(own))], np.zeros(len(own)), step)
    return precisions(misses, lenient).clip(max=1 / typical_square(miss[readings.seen]))


def precisions(misses: Misses, settings: Settings) -> np.ndarray:
    """Each value's weight in the guesses. Only its noise and its miss lower that."""
    n = len(misses.miss)
    plain = replace(misses, shapes=[np.ones(n)], extra=np.zeros(n))
    return shrink(plain, fit_law(plain, settings)).precision


def shapes(blend: Blend, noise: np.ndarray, typical: float) -> list[np.ndarray]:
    """How τ² may vary: with the guess's doubt, height or depth, or with the noise."""
    seen = np.isfinite(noise)

    def half_flat(shape: np.ndarray, least: float = 1e-300) -> np.ndarray:
        return (1 + shape / (shape[seen].mean() + least)) / 2

    doubt = half_flat(blend.doubt / (1.02 - blend.doubt))
    # A guess that barely varies does so only by leaving out the node's own value.
    height, least = blend.mean - np.median(blend.mean[seen]), typical / 20
    found = [doubt, *(half_flat((s * height).clip(0) ** 2, least) for s in (1, -1))]
    if np.ptp(noise[seen]):
        found.append(np.where(seen, noise / noise[seen].mean() + 0.05, doubt))
    return found


def answer(
    last: Pass, readings: Readings, scale: Scale, settings: Settings
) -> Posterior:
    """Back on the values' own scale."""
    seen, keep, noise = readings.seen, last.shrunk.keep, last.misses.noise
    estimate, stretch = scale.back(last.z), scale.stretch(last.z)
    if readings.told:
        normal = last.law.looks_normal and not (scale.curved or last.misses.coarse)
        caution = 0.0 if normal else settings.caution * float(np.mean(1 - keep[seen]))
        variance = intervals.given_noise(keep, last.misses, last.law, caution)
    else:
        total = last.shrunk.variance + np.median(noise[seen])
        total[seen] = 1 / last.shrunk.precision[seen]
        ceiling = (readings.errors / stretch).clip(max=1e9) ** 2
        variance = intervals.unknown_noise(keep, total, ceiling, int(seen.sum()))

    wild = last.shrunk.wild > 0.5
    if scale.curved:
        # The curve would blow up a guess that strays beyond the values.
        ordinary = readings.values[seen & ~wild]
        filled = estimate.clip(ordinary.min(), ordinary.max())
        own = _uncurved(estimate, last, readings, scale).clip(min(ordinary.min(), 0))
        estimate = np.where(seen, own, filled)
    estimate = np.where(wild | (noise == 0), readings.values, estimate)
    typical = float(np.median((stretch * noise**0.5)[seen]))
    std = stretch * variance**0.5
    return Posterior(estimate, std, wild, typical, last.blend.parts, scale.curved)


def _uncurved(
    median: np.ndarray, last: Pass, readings: Readings, scale: Scale
) -> np.ndarray:
    """Shrinking a logarithm takes more from a large value than it gives a small one."""
    if readings.told:
        return median * np.exp(last.shrunk.variance / 2)  # A log-normal law's mean.
    # The noise is only a guess, so a large value loses no more than it would unscaled.
    guess, keep = scale.back(last.blend.mean), last.shrunk.keep
    unscaled = (1 - keep) * guess + keep * readings.values
    return np.where(readings.values > guess, unscaled, median)
