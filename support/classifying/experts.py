"""Ways to score every node from the labels, each with an honest check of itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.linalg import multi_dot
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve_triangular
from scipy.special import softmax

from support.classifying.views import page_rank, shuffled
from support.graph import random_walk, with_loops
from support.spectral import gaussian

NOISE, NOISE_AROUND_CLUSTERS = 0.3, 0.7
FOLDS = 5
MAX_CENTRES = 1024  # Up to this many labels the Gaussian process is exact.
MAX_LABELS = 8192  # Beyond these, labels reach the diffusion alone.


@dataclass(frozen=True)
class Labelled:
    """The labelled nodes, with the classes taking turns so that any start is balanced.

    ``weights`` has a row for each fold, zero where the fold hides a label, and a last
    row that hides none. In every row all classes weigh the same. A class's only label
    is never hidden: its ``fold`` is that last row.
    """

    nodes: np.ndarray
    targets: np.ndarray
    fold: np.ndarray
    weights: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, order: np.ndarray, limit: int = MAX_LABELS) -> Self:
        """The first ``limit`` of the labels, given as one a node and -1 if unknown."""
        nodes = shuffled(order[labels[order] >= 0])
        nodes = nodes[np.argsort(labels[nodes], kind="stable")]
        counts = np.bincount(labels[nodes])
        turn = np.arange(len(nodes)) - (counts.cumsum() - counts)[labels[nodes]]
        fold = np.where(counts[labels[nodes]] > 1, np.arange(len(nodes)) % FOLDS, FOLDS)
        first = np.argsort(turn, kind="stable")[:limit]
        nodes, fold = nodes[first], fold[first]

        one_hot = np.eye(len(counts), dtype=np.float32)[labels[nodes]]
        shown = np.vstack([fold != np.arange(FOLDS)[:, None], fold >= 0])
        share = 1 / np.maximum(shown @ one_hot, 1)
        weights = shown * (share / share.mean(axis=1, keepdims=True))[:, labels[nodes]]
        return cls(nodes, one_hot - 1 / len(counts), fold, weights, counts)

    @property
    def worth(self) -> np.ndarray:
        """Each label's weight as a test. The sum is their effective number."""
        weights = self.weights[-1] * (self.fold < FOLDS)
        return weights * weights.sum() / (weights @ weights + 1e-30)

    @property
    def tests(self) -> float:
        """How many independent tests the labels make: one fewer than a class has."""
        return max(float(self.worth.sum() - (self.counts > 1).sum()), 0)


@dataclass(frozen=True)
class Opinion:
    """Class scores of all nodes, and of each labelled node with its label hidden.

    ``dimension`` is the effective number of axes that the scores were made from.
    """

    scores: np.ndarray
    held_out: np.ndarray
    dimension: float


def kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Gaussian kernel between points of a view. A zero point resembles none."""
    return gaussian(a, b, width=1) * np.outer(a.any(axis=1), b.any(axis=1))


def self_train(
    points: np.ndarray, pool: np.ndarray, labelled: Labelled, rounds: int
) -> np.ndarray:
    """Linear scores of shape (folds, rank, C), moved towards the points' clusters.

    The labels give the first ridge regression. Each round refits it on its own
    guesses at the nodes in ``pool``, which together weigh as much as one label a class.
    """
    z, given, n_classes = points[pool], points[labelled.nodes], len(labelled.targets.T)
    penalty = NOISE * np.eye(z.shape[1], dtype=z.dtype)
    weighted = (labelled.weights[:, :, None] * given).mT
    theta = np.linalg.solve(weighted @ given + penalty, weighted @ labelled.targets)
    refit = np.linalg.inv(z.T @ z + penalty * len(z) / n_classes) @ z.T
    for _ in range(rounds):
        scores = theta.mT @ (z - z.mean(axis=0)).T
        # The floor keeps rounding errors from growing into clusters.
        scores /= scores.std(axis=(1, 2), keepdims=True).clip(0.1 / n_classes**0.5)
        theta = refit @ (softmax(4 * scores, axis=1).mT - 1 / n_classes)
    return theta


def gaussian_processes(
    points: np.ndarray,
    leading: np.ndarray,
    pool: np.ndarray,
    labelled: Labelled,
    rounds: int,
) -> tuple[Opinion, Opinion]:
    """Posterior means around zero, and around self-training on the ``leading`` axes."""
    given, weights = points[labelled.nodes].astype(float), labelled.weights[-1]
    centres = points[labelled.nodes[:MAX_CENTRES]]
    k = kernel(given, given[:MAX_CENTRES])
    gram = k.T * weights @ k + 1e-7 * np.eye(len(centres))
    typical = kernel(points[pool], centres).mean(axis=0)

    theta = self_train(leading, pool, labelled, rounds)
    guessed, duals, held_out = leading[labelled.nodes] @ theta, [], []
    for means, noise in (0 * guessed, NOISE), (guessed, NOISE_AROUND_CLUSTERS):
        # With every label a centre, this is the inverse of K + noise / weights.
        solver = np.linalg.solve(gram + noise * k[:MAX_CENTRES], k.T * weights)
        residuals = labelled.targets - means
        duals.append((solver @ residuals[-1]).astype(np.float32))
        misses = np.empty_like(labelled.targets)
        for fold, residual in enumerate(residuals):
            rows = labelled.fold == fold
            misses[rows] = residual[rows] - multi_dot([k[rows], solver, residual])
        # Leaving a label out needs no second fit. It also lowers the label's class
        # at every node, so that level is added back.
        misses /= 1 - np.einsum("ij,ji->i", k, solver)[:, None]
        misses *= 1 - (typical @ solver)[:, None]
        held_out.append(labelled.targets - misses)

    dual = np.hstack(duals)
    blocks = np.array_split(points, 1 + len(points) // 4096)
    plain, fix = np.hsplit(np.vstack([kernel(z, centres) @ dual for z in blocks]), 2)
    return (
        Opinion(plain, held_out[0], _dimension(points[pool])),
        Opinion(leading @ theta[-1] + fix, held_out[1], _dimension(leading[pool])),
    )


def _dimension(points: np.ndarray) -> float:
    variances = points.var(axis=0) + 1e-9
    return float(variances.sum() ** 2 / (variances @ variances))


def diffusion(adjacency: sparse.csr_array, labelled: Labelled) -> Opinion:
    """Each class's share of the labels that 20 steps of PageRank bring to a node."""
    walk = random_walk(with_loops(adjacency))
    n, n_classes = adjacency.shape[0], len(labelled.counts)
    voice = 1 / (adjacency.sum(axis=1)[labelled.nodes] + 1)
    held_out = np.empty_like(labelled.targets)
    # With few classes the folds travel side by side, which reads the edges once.
    for folds in np.array_split(range(FOLDS + 1), min(n_classes // 16, FOLDS) + 1):
        mass = np.zeros((n, len(folds), n_classes), dtype=np.float32)
        sent = labelled.weights[folds] * voice
        mass[labelled.nodes] = sent.T[:, :, None] * (labelled.targets > 0)[:, None]
        mass = page_rank(walk, mass.reshape(n, -1), 20).reshape(mass.shape)
        mass /= mass.sum(axis=2, keepdims=True).clip(1e-36)
        mass -= mass.mean(axis=2, keepdims=True)
        rows = np.isin(labelled.fold, folds)
        held_out[rows] = mass[labelled.nodes[rows], labelled.fold[rows] - folds[0]]
    mass = mass[:, -1].copy()

    # Further out, a node takes the mean of its neighbours that are nearer to a label.
    hops = dijkstra(adjacency, indices=labelled.nodes, unweighted=True, min_only=True)
    if len(far := np.flatnonzero(np.isfinite(hops) & (hops > 20))):
        far = far[np.argsort(hops[far])]
        inward = adjacency[far].tocoo()
        inward.data *= hops[inward.col] < hops[far[inward.row]]
        step = random_walk(inward.tocsr())
        system = -step[:, far]
        system.indices, system.indptr = sparse.safely_cast_index_arrays(system)
        mass[far] = spsolve_triangular(system, step @ mass, unit_diagonal=True)
    return Opinion(mass, held_out[:MAX_LABELS], len(mass.T))
