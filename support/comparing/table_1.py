"""The cells of ANEPN's Table 1, its published figures, and its methods' settings."""

from typing import Any

import numpy as np
import pandas as pd

from support.datasets import spelled
from support.models import ANEPN, GCN, M3S, ALaGCN, Classifier

# The columns of Table 1: (dataset, label rate).
CELLS = [
    *[(name, rate) for name in ("Cora", "CiteSeer") for rate in (0.005, 0.02, 0.04)],
    *[("PubMed", rate) for rate in (0.0003, 0.0005, 0.001)],
]
GRAPHS = list(dict(CELLS))

# Table 1 as Ogawa et al. print it, in percent.
PUBLISHED = {
    "GCN": (44.5, 68.7, 77.0, 43.6, 61.7, 68.6, 45.6, 55.0, 64.9),
    "M3S": (59.9, 75.8, 79.2, 54.2, 66.2, 70.4, 57.0, 62.9, 68.4),
    "ALaGCN": (57.9, 73.7, 78.5, 41.0, 59.3, 67.2, 57.1, 63.0, 71.4),
    "ANEPN": (66.1, 77.6, 79.9, 60.5, 68.8, 71.0, 60.8, 69.5, 71.4),
}

# The paper gives no settings for its baselines. The chapter says where these are from.
M3S_LAYERS = (4, 3, 2, 3, 3, 2, 4, 4, 4)
M3S_STAGES = (5, 4, 2, 3, 3, 3, 4, 4, 4)
ALAGCN_LAYERS = (9, 7, 5, 7, 5, 4, 9, 9, 9)


def published() -> pd.Series:
    """The paper's Table 1, indexed as ``summarize`` indexes ours."""
    figures = {
        (*cell, method): row[column]
        for column, cell in enumerate(CELLS)
        for method, row in PUBLISHED.items()
    }
    return pd.Series(figures, name="paper").rename_axis(["dataset", "rate", "method"])


def table1_models(dataset: str, rate: float) -> dict[str, Classifier]:
    """The four methods, as configured for one cell."""
    column = CELLS.index((dataset, rate))
    epochs = 500 if dataset == "PubMed" else 200
    return {
        "GCN": GCN(),
        "M3S": M3S(layers=M3S_LAYERS[column], stages=M3S_STAGES[column]),
        "ALaGCN": ALaGCN(layers=ALAGCN_LAYERS[column], epochs=epochs),
        "ANEPN": ANEPN(),
    }


def table1_rates(graphs: Any, rates: Any = "all") -> Any:
    """``rate=`` for ``compare``: each graph's three in Table 1, or its ``"lowest"``.

    Numbers are passed through, and then apply to every graph.

    >>> table1_rates(["cora", "Pubmed"], "lowest")
    {'Cora': [0.005], 'PubMed': [0.0003]}
    """
    if not isinstance(rates := "all" if rates is None else rates, str):
        return rates
    if rates not in ("all", "lowest"):
        raise ValueError(f"rates must be 'all', 'lowest' or numbers, got {rates!r}")
    listed = graphs if isinstance(graphs, list | tuple) else [graphs]
    names = [spelled(g) if isinstance(g, str) else "your own graph" for g in listed]
    if others := np.setdiff1d(names, GRAPHS).tolist():
        raise ValueError(f"Table 1 has no rates for {others[0]}; give them as numbers")
    count = 1 if rates == "lowest" else 3
    return {name: [r for graph, r in CELLS if graph == name][:count] for name in names}
