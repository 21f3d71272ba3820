"""From the graphs and label budgets that ``compare`` is given to a table's cells."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from torch_geometric.data import Dataset

from support import datasets
from support.comparing.problems import Problem, named_problem

UNNAMED = "own graph"
type Cell = dict[str, Any]


def read_graphs(data: Any) -> list[tuple[Cell, Problem]]:
    """Each graph, with the keys that name it. A reader's own also has its digest."""
    listed = data if isinstance(data, list | tuple) else [data]
    found = []
    for entry in listed:
        named = entry.items() if type(entry) is dict else [(UNNAMED, entry)]
        for name, graph in named:
            if isinstance(graph, str):
                name = datasets.spelled(graph)
                found.append(({"dataset": name}, named_problem(name)))
            else:
                alone = isinstance(graph, Dataset) and len(graph) == 1
                problem = Problem(graph[0] if alone else graph)
                keys = {"dataset": str(name), "graph": problem.digest()}
                found.append((keys, problem))
    return found


def budgets(
    dataset: str, rate: Any, per_class: Any, proportional: bool, public: bool
) -> list[Cell]:
    """The ways in which one graph's labels are to be drawn."""
    drawn = [{"rate": value} for value in _for_graph(dataset, rate)]
    drawn += [{"per_class": value} for value in _for_graph(dataset, per_class)]
    if proportional:
        drawn = [budget | {"proportional": True} for budget in drawn]
    if public:
        drawn.append({"public": True})
    if not drawn:
        raise ValueError(
            f"say which labels of {dataset} to show: rate=, per_class= or public=True"
        )
    return drawn


def _for_graph(dataset: str, values: Any) -> list:
    if isinstance(values, Mapping):
        by_name = {name.casefold(): value for name, value in values.items()}
        values = by_name.get(dataset.casefold())
    return [] if values is None else np.ravel(values).tolist()
