"""A graph with its true classes, and what each split shows and hides of them."""

import copy
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch

from support.datasets import MASKS, load
from support.graph import Graph, from_tensor, listing_of_each_edge, pyg_edges
from support.runner.fingerprint import fingerprint
from support.splits import held_out, sample_labels

SAMPLER = ("rate", "per_class", "proportional")


@dataclass(frozen=True)
class Split:
    """The ``labels`` that a method sees, -1 where hidden, and the nodes to ``test``."""

    seed: int
    labels: np.ndarray
    test: np.ndarray


class Problem:
    """A PyG graph, read once, so that every method gets the same one."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.graph = Graph.from_pyg(data)
        self.truth = _classes(getattr(data, "y", None), self.graph.n_nodes)

    def digest(self) -> str:
        """A name for the graph's contents, whichever way its edges were listed."""
        masks = [getattr(self.data, name, None) for name in MASKS]
        return fingerprint([self.truth, masks, sorted(self.blind.to_dict().items())])

    def split(self, cell: dict[str, Any], seed: int) -> Split:
        if cell.get("public"):
            labels = np.where(self._mask("train_mask", seed), self.truth, -1)
            test = held_out(self.truth, labels) & self._mask("test_mask", seed)
        else:
            sampler = {key: cell[key] for key in SAMPLER if key in cell}
            labels = sample_labels(self.truth, seed, **sampler)
            test = held_out(self.truth, labels)
        if not test.any():
            raise ValueError(f"no node is left to test in the cell {cell}")
        return Split(seed, labels, test)

    def shown(self, split: Split) -> Any:
        """A copy for a reader's method, with ``train_mask`` on its labels."""
        data = self.blind.clone()
        known = torch.from_numpy(split.labels >= 0)
        data.train_mask = known.to(data.edge_index.device)
        return data

    @cached_property
    def blind(self) -> Any:
        """The data without its answers, and with the edges of ``graph``, both ways."""
        blind = copy.copy(self.data)
        for name in ("y", *MASKS):
            del blind[name]
        blind.num_nodes = self.graph.n_nodes
        matrices = {name: blind.pop(name) for name in ("adj_t", "adj") if name in blind}
        ends, columns = pyg_edges(self.data)
        if blind.edge_index is None:
            device = getattr(blind.x, "device", None)
            blind.edge_index = torch.as_tensor(ends, device=device)
            if "edge_weight" in columns:
                blind.edge_weight = torch.tensor(columns["edge_weight"], device=device)

        edges, listed = listing_of_each_edge(ends, columns, self.graph.n_nodes)
        for name in set(blind.edge_attrs()) - {"edge_index"}:
            values = blind[name]
            is_list = isinstance(values, list)
            blind[name] = [values[i] for i in listed] if is_list else values[listed]
        blind.edge_index = torch.as_tensor(edges, device=blind.edge_index.device)
        for name, given in matrices.items():
            blind[name] = self._matrix_like(given).to(blind.edge_index.device)
        return blind

    def _matrix_like(self, given: Any) -> torch.Tensor:
        entries = self.graph.adjacency.tocoo()
        places = torch.from_numpy(np.array(entries.coords, dtype=np.int64))
        matrix = torch.sparse_coo_tensor(
            places, entries.data, entries.shape, check_invariants=False
        )
        layout = getattr(given, "layout", torch.sparse_csr)
        is_dense = layout == torch.strided
        return matrix.to_dense() if is_dense else matrix.to_sparse(layout=layout)

    def _mask(self, name: str, seed: int) -> np.ndarray:
        """A graph with several public splits has a column for each, used in turn."""
        mask = np.asarray(from_tensor(getattr(self.data, name, None)))
        if mask.shape[:1] != self.truth.shape:
            raise ValueError(f"public=True needs a {name}, and this graph has none")
        columns = mask.reshape(len(mask), -1).astype(bool)
        return columns[:, seed % columns.shape[1]]


@cache
def named_problem(dataset: str) -> Problem:
    return Problem(load(dataset))


def _classes(y: Any, n: int) -> np.ndarray:
    """Each node's class as an integer, and -1 for a negative number or NaN."""
    y = np.squeeze(from_tensor(y))
    if y.dtype.kind in "biuf" and y.shape == (n,):
        y = np.where(y >= 0, y.astype(float), -1)
        if np.isfinite(y).all() and (y % 1 == 0).all() and y.max() >= 0:
            return y.astype(np.int64)
    raise ValueError(
        f"a graph needs y: a whole-number class for each of its {n} nodes, and -1 or "
        f"NaN for one that has none; got {y.dtype} in shape {y.shape}"
    )
