"""Refuse a feature that was filled in together with the labels."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln

from support.own_graph.ids import is_blank, refuse

CHANCE = 1e-3


def refuse_leaks(features: Any, labelled: np.ndarray) -> None:
    """Such a column predicts the labels perfectly, and is blank where it is needed."""
    if sparse.issparse(features) or labelled.all() or not labelled.any():
        return
    table = pd.DataFrame(features, copy=False)
    one_unlabelled = table.iloc[
        int(labelled.argmin())
    ]  # Spares a look at most columns.
    leaks = []
    for place in np.flatnonzero(is_blank(one_unlabelled)):
        present = ~np.asarray(is_blank(table.iloc[:, place]))
        only_there = not present[~labelled].any() and present[labelled].mean() > 0.5
        if only_there and _chance(present.sum(), labelled) < CHANCE:
            leaks.append(table.columns[place])
    refuse(leaks, "these features exist only where the labels do", "Drop them")


def _chance(count: int, labelled: np.ndarray) -> float:
    """That so many rows, drawn at random, all have labels."""
    sizes = np.array([labelled.sum(), len(labelled)])
    among_labelled, among_all = gammaln(sizes + 1) - gammaln(sizes - count + 1)
    return float(np.exp(among_labelled - among_all))
