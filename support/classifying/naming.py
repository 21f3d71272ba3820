"""An order of the nodes that does not depend on their names."""

import numpy as np

from support.graph import Graph, random_walk


def canonical_order(graph: Graph) -> np.ndarray:
    """The nodes sorted by a mark of their surroundings, whatever their names.

    Only nodes with the same surroundings are told apart by their numbers.
    """
    mark = np.sqrt(graph.adjacency.sum(axis=1, dtype=float))
    probe = np.sin(np.arange(1, graph.features.shape[1] + 1, dtype=np.float32))
    mark += np.tanh(graph.features @ probe)
    walk = random_walk(graph.adjacency.astype(float))
    for _ in range(8):
        mark += walk @ np.hypot(1, mark)
    return np.argsort(mark, kind="stable")


def shuffled(nodes: np.ndarray) -> np.ndarray:
    """From nodes in canonical order, a draw that renaming does not change."""
    return np.random.default_rng(0).permutation(nodes)
