"""Every guess that the graph and the features offer, stacked into one."""

from typing import NamedTuple

import numpy as np

from support.denoising import regression
from support.denoising.convolution import Filters
from support.denoising.guess import Guess, stack
from support.denoising.noise_level import noise_level
from support.denoising.settings import Settings
from support.graph import Graph, relative_weights
from support.spectral import reduced

WORK = 8_000_000  # Columns and products are cut down to this over the graph's size.
FEATURE_RANK = 128
PARTS = ("neighbours", "eigenvectors", "features")

type Sources = tuple[str, ...]  # Which of the parts a guess was made from.


class Blend(NamedTuple):
    """The stacked guess, and what the guesses say of the noise and of the gaps."""

    mean: np.ndarray
    doubt: np.ndarray
    gap: np.ndarray  # More variance, where the guess has little to go on.
    noise: float
    parts: tuple[str, ...]


class Blender:
    """Holds the columns and filters, which depend only on where the values are."""

    def __init__(self, graph: Graph, seen: np.ndarray, settings: Settings) -> None:
        self.settings, self.families = settings, {}
        adjacency = relative_weights(graph.adjacency)
        afford = WORK // (adjacency.nnz + 5 * len(seen))
        count, degree = np.clip(afford, [16, 24], [96, 64])
        steps, probes = np.clip(afford, [24, 8], 192)
        self.filters = Filters(adjacency, seen, degree, probes)
        if adjacency.nnz:
            self.families["eigenvectors"] = regression.eigenvectors(
                adjacency, seen, count, steps, settings.least_degree
            )
        columns = with_degree(
            reduced(graph.features, FEATURE_RANK), adjacency.sum(axis=1)
        )
        if columns.shape[1]:
            self.families["features"] = regression.features(columns, count)

    def __call__(self, y: np.ndarray, weight: np.ndarray) -> Blend:
        weight = weight / weight[weight > 0].mean()
        trends = regression.trends(self.families, y, weight, self.settings)
        named = list(trends.items())
        bases = [name for name in trends if ("eigenvectors", *name) in trends]
        filtered = self.filters.guesses(
            [trends[name] for name in bases], y, weight, self.settings.opposition
        )
        noises, beyond = [np.inf], np.zeros(len(y))
        for name, smoothed in zip(bases, filtered, strict=True):
            named += [((*name, "neighbours"), g) for family in smoothed for g in family]
            rivals = smoothed, trends[name], trends["eigenvectors", *name]
            noises.append(noise_level(*rivals, y, weight, self.filters, self.settings))
            beyond = out_of_reach(smoothed.laplacian[-1], weight > 0)

        guesses = [guess for _, guess in named]
        stacked, shares = stack(guesses, y, weight)
        without_graph = trends.get(("features",), trends[()])
        explained = max(error(without_graph, y, weight) - error(stacked, y, weight), 0)
        gap = beyond * explained + (weight == 0) * discord(guesses, shares, stacked)
        parts = carrying(named, shares, y, weight)
        return Blend(*stacked, np.minimum(gap, explained), min(noises), parts)


def with_degree(features: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The random walk divides the degree out, so where it varies it is a feature."""
    if degrees.std() <= degrees.mean() / 2:
        return features
    return np.column_stack([features, np.log(degrees / degrees.mean() + 0.1)])


def error(guess: Guess, y: np.ndarray, weight: np.ndarray) -> float:
    """The weighted mean squared miss."""
    return float(weight @ (y - guess.mean) ** 2 / weight.sum())


def out_of_reach(widest: Guess, seen: np.ndarray) -> np.ndarray:
    """0 where the widest filter finds as many values as usual, and 1 where none."""
    found = 1 + 1e-9 - widest.doubt
    return (1 - found / found[seen].mean()).clip(0) ** 2


def discord(guesses: list[Guess], shares: np.ndarray, stacked: Guess) -> np.ndarray:
    """The variance among the guesses, which grows inside a hole in the values."""
    used = np.flatnonzero(shares)
    return shares[used] @ [(guesses[j].mean - stacked.mean) ** 2 for j in used]


def carrying(
    named: list[tuple[Sources, Guess]],
    shares: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
) -> tuple[str, ...]:
    """The parts whose guesses beat the mean's (the first) and hold a tenth in all."""
    to_beat = error(named[0][1], y, weight) * (1 - 4 / np.count_nonzero(weight))
    held = dict.fromkeys(PARTS, 0.0)
    for (sources, guess), share in zip(named, shares, strict=True):
        if share and error(guess, y, weight) < to_beat:
            for part in sources:
                held[part] += share
    return tuple(part for part in PARTS if held[part] > 0.1)
