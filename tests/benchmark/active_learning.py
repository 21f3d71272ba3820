"""Labels chosen by GraphLearning, scored as ``classify_choice`` scores ``suggest``.

``python -m tests.benchmark.active_learning`` completes ``active_peers.jsonl``.
"""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from support.experiments import Case, Experiment, run
from support.experiments.beyond import BUDGETS, CHOSEN_ON, graph_and_truth, spend
from support.runner import records

CRITERIA = {"V-optimal": "var_opt", "Σ-optimal": "sigma_opt"}


@cache
def spectrum(dataset, rank):
    """On the largest component, or the small ones would take all the first labels."""
    import graphlearning

    graph, truth = graph_and_truth(dataset)
    _, part = connected_components(graph.adjacency)
    nodes = np.flatnonzero(part == np.bincount(part).argmax())
    weights = sparse.csr_matrix(graph.adjacency[nodes][:, nodes], dtype=float)
    pairs = graphlearning.graph(weights).eigen_decomp(
        normalization="normalized", k=rank
    )
    return graph, truth, nodes, *pairs


def measure(case, splits, device):
    """The settings of GraphLearning's own examples, from one random node."""
    from graphlearning import active_learning

    graph, truth, nodes, values, vectors = spectrum(
        case.cell["dataset"], case.config["rank"]
    )
    queues = []
    for split in splits:
        criterion = getattr(active_learning, CRITERIA[case.method])(
            C=np.diag(1 / (np.abs(values) + 1e-11)), V=vectors.copy()
        )
        chosen = [np.random.default_rng(split).integers(len(nodes))]
        while len(chosen) < BUDGETS[-1] * (truth.max() + 1):
            criterion.update(np.array(chosen[-1:]), truth[nodes[chosen[-1:]]])
            free = np.setdiff1d(np.flatnonzero(truth[nodes] >= 0), chosen)
            chosen.append(free[criterion.compute(None, free).argmax()])
        queues.append(nodes[chosen])
    return spend(graph, truth, queues)


if __name__ == "__main__":
    config = {"budgets": BUDGETS, "rank": 50, "graphlearning": "1.7.5"}
    cases = [Case(m, {"dataset": d}, config) for d in CHOSEN_ON for m in CRITERIA]
    run(
        Experiment("active_peers", cases, measure, 5, batch=5),
        records.SHIPPED,
        device="cpu",
        jobs=1,
    )
