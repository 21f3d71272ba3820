"""Fit the classifier, and choose the nodes whose labels would teach it most."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import betaincinv, softmax

from support.classifying import blend, experts
from support.classifying.experts import MAX_CENTRES, NOISE, Labelled, Opinion, kernel
from support.classifying.views import (
    RANKS,
    VIEWS,
    canonical_order,
    describe,
    leading,
    shuffled,
)
from support.graph import Graph, relative_weights
from support.limits import require_memory
from support.progress import progress

POOL = 2048  # On a larger graph, this many nodes stand for all.


@dataclass(frozen=True)
class Fit:
    """The probabilities, and how they came about.

    An unlabelled node's log probabilities are, up to a constant, ``log_odds`` plus
    ``sharpness`` times the experts' scores averaged with these ``weights``.
    """

    probabilities: np.ndarray
    opinions: dict[str, Opinion]
    weights: dict[str, float]
    sharpness: float
    log_odds: np.ndarray
    tests: float

    def accuracy(self, nodes: np.ndarray) -> tuple[float, float, float]:
        """The share of these nodes expected to be right, and a 95% interval for it."""
        if not nodes.any():
            return np.nan, np.nan, np.nan
        mean = float(self.probabilities[nodes].max(axis=1).mean(dtype=float))
        # A beta law. It narrows with the tests, but no further than 200 nodes allow.
        size = 1 / (1 / (10 + self.tests / 2) + 1 / min(nodes.sum(), 200))
        right, wrong = size * mean + 0.5, size * (1 - mean) + 0.5
        low, high = betaincinv(right, wrong, [0.025, 0.975]).tolist()
        return mean, low, max(high, mean)


def fit(
    graph: Graph,
    label_sets: np.ndarray,
    shares: np.ndarray | None = None,
    views: Collection[str] = VIEWS,
    rounds: int = 2,
) -> Iterator[Fit]:
    """A fit for each row of ``label_sets``: classes from 0 up, and -1 where unknown."""
    n_classes, n_labels = label_sets.max() + 1, (label_sets >= 0).sum(axis=1).max()
    graph, order = _prepared(graph, len(label_sets) * n_classes, int(n_labels))
    labelled = [Labelled.of(labels, order) for labels in label_sets]
    # Without features, a node with no path to a label can tell nothing.
    part = connected_components(graph.adjacency)[1][order] * (not graph.features.size)
    pools = [
        shuffled(order[np.isin(part, part[y[order] >= 0])])[:POOL] for y in label_sets
    ]
    opinions: list[dict[str, Opinion]] = [{} for _ in labelled]
    described = describe(graph, order, views)
    for _, (name, points) in zip(progress(6, "GraphGP"), described, strict=False):
        axes = leading(points, n_classes)
        for known, pool, said in zip(labelled, pools, opinions, strict=True):
            pair = experts.gaussian_processes(points, axes, pool, known, rounds)
            said[name], said[f"{name}+"] = pair

    for y, known, pool, said in zip(label_sets, labelled, pools, opinions, strict=True):
        if "diffusion" in views:
            every = Labelled.of(y, order, limit=len(y))
            said["diffusion"] = experts.diffusion(graph.adjacency, every)
        if not said:
            raise ValueError(f"this graph has none of the views {views}")
        # With unequal counts, an expert leans towards the class it has seen most.
        for opinion in said.values() if np.ptp(known.counts) else ():
            lean = np.average(opinion.held_out, axis=0, weights=known.weights[-1])
            opinion.scores[:] -= lean
            opinion.held_out[:] -= lean
        log_prior = blend.prior(said, pool, graph.adjacency)
        weights, held_out = blend.weigh(said, known, log_prior)
        scores = np.asarray(sum(w * said[e].scores for e, w in weights.items()))
        dimension = prod(said[e].dimension ** w for e, w in weights.items())
        sharpness = blend.calibrate(scores[pool], held_out, known, dimension)
        sharpness, log_odds = blend.class_odds(
            scores[pool], held_out, known, sharpness, shares
        )
        logits = sharpness * scores + log_odds.astype(np.float32)
        # Scores that differ only by rounding are a tie.
        p = softmax(logits.clip(max=logits.max(axis=1, keepdims=True) - 1e-3), axis=1)
        p[y >= 0] = y[y >= 0, None] == np.arange(len(log_odds))
        yield Fit(p, said, weights, sharpness, log_odds, known.tests)


def explain(
    graph: Graph, labels: np.ndarray, fit: Fit
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Each node's runner-up, the views' parts of its log odds, its nearest label."""
    graph, order = _prepared(graph, 0, 0)
    first, second = np.argsort(-fit.probabilities, axis=1, kind="stable")[:, :2].T
    nodes, parts = np.arange(len(labels)), dict[str, np.ndarray]()
    for name, opinion in fit.opinions.items():
        lead = opinion.scores[nodes, first] - opinion.scores[nodes, second]
        view = name.rstrip("+")
        parts[view] = parts.get(view, 0) + fit.sharpness * fit.weights[name] * lead

    given = Labelled.of(labels, order).nodes
    most, nearest = np.full(len(labels), -np.inf), np.full(len(labels), given[0])
    for view, z in describe(graph, order):
        blocks = np.array_split(z, 1 + len(z) // POOL)
        closest = np.hstack([kernel(b, z[given]).argmax(axis=1) for b in blocks])
        leads = (parts[view] > most) & z.any(axis=1)
        most[leads], nearest[leads] = parts[view][leads], given[closest[leads]]
    parts["shares"] = fit.log_odds[first] - fit.log_odds[second]
    return second, parts, nearest


def choose(graph: Graph, labels: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Unlabelled nodes, each the one that most lowers the total posterior variance."""
    graph, order = _prepared(graph, 0, 2 * MAX_CENTRES)
    free = shuffled(order[labels[order] < 0], seed)[:POOL]
    given = shuffled(order[labels[order] >= 0])
    for _, points in describe(graph, order, ("near", "own", "links")):
        z = leading(points, 0)[np.append(free, given[:MAX_CENTRES])]
        return free[least_variance(z, len(free), count)]
    return free[:count]


def least_variance(z: np.ndarray, n_free: int, count: int) -> list[int]:
    """Greedy choice among the first ``n_free`` points; the rest have labels already."""
    k = kernel(z, z)
    k -= k.mean(axis=0)  # A level that all nodes share tells no class from another.
    k -= k.mean(axis=1, keepdims=True)
    across, among = k[:n_free, n_free:], k[n_free:, n_free:]
    among = among + NOISE * np.eye(len(among), dtype=k.dtype)
    k = k[:n_free, :n_free] - across @ np.linalg.solve(among, across.T)
    chosen: list[int] = []
    for _ in range(count):
        gain = np.einsum("ij,ij->i", k, k) / (k.diagonal() + NOISE)
        gain[chosen] = -1
        chosen.append(j := int(gain.argmax()))
        k -= np.outer(k[j], k[j] / (k[j, j] + NOISE))
    return chosen


def _prepared(graph: Graph, n_scores: int, n_labels: int) -> tuple[Graph, np.ndarray]:
    """The graph with weights of mean 1, and its nodes' order, if the work will fit."""
    n, width = graph.features.shape
    rank, used = np.clip(width, *RANKS), min(width, graph.features.size)
    labelled = min(n_labels, experts.MAX_LABELS)
    require_memory(
        4 * rank * (8 * n + 3 * used)
        + 60 * graph.adjacency.nnz
        + n_scores * (80 * n + 250 * labelled + 100 * min(n, POOL))
        + 24 * (2 * labelled + min(n, POOL)) * min(labelled, MAX_CENTRES),
        f"GraphGP on {n:,} nodes, {width:,} features and {n_labels:,} labels",
    )
    graph = replace(graph, adjacency=relative_weights(graph.adjacency))
    return graph, canonical_order(graph)
