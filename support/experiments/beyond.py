"""The classification experiments of Part III. GraphGP is the same in all of them."""

import numpy as np
from sklearn.metrics import roc_auc_score

from support import datasets
from support.classifying.method import choose, fit
from support.classifying.views import VIEWS
from support.comparing.methods import case
from support.comparing.scoring import fit_splits, measure_accuracy
from support.experiments.few_labels import CELLS
from support.graph import Graph
from support.models import GCN, SGC, CorrectAndSmooth, GraphGP, LabelPropagation
from support.runner.experiment import Case, Experiment
from support.runner.records import Row
from support.splits import accuracy, held_out

# GraphGP's settings were chosen on the first graphs, with seeds from 1000 up.
SEEN = ("Wisconsin", "Cora", "CiteSeer", "PubMed", "Computers", "Minesweeper", "Actor")
UNSEEN = ("Cora_ML", "Photo", "CS")
BUDGETS = (1, 2, 3, 5)  # Labels in all, as multiples of the number of classes.

CLASSICAL = {
    "label propagation": LabelPropagation(),
    "SGC": SGC(),
    "Correct and Smooth": CorrectAndSmooth(),
    "features only": SGC(hops=0),
}
TRAVELLERS = {
    "GraphGP": GraphGP(),
    "GCN": GCN(hidden=32, input_dropout=0.0, scaling="l2"),
    "features only": CLASSICAL["features only"],
}
ABLATIONS = {"no self-training": GraphGP(rounds=0)} | {
    f"{view} alone": GraphGP(views=(view,)) for view in VIEWS if view != "degree"
}


def reliability(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each tenth of confidence: its nodes, their total confidence, those right."""
    tenth = np.minimum(10 * confidence, 9).astype(int)
    return np.array([np.bincount(tenth, w, 10) for w in (None, confidence, right)])


def calibration_error(bins: np.ndarray) -> float:
    """The mean gap between confidence and accuracy over the bins of ``reliability``."""
    nodes, confidence, right = bins
    return np.abs(confidence - right).sum() / nodes.sum()


def measure_score(case: Case, splits: list[int], device: str) -> list[Row]:
    """Accuracy (on Minesweeper, ROC AUC) in percent, and the calibration error."""
    rows: list[Row] = []
    for model, labels, truth in fit_splits(case, splits, device):
        test = held_out(truth, labels)
        p, right = model.predict_proba()[test], (model.predict() == truth)[test]
        bins, score = (
            reliability(p.max(axis=1), right),
            {"accuracy": 100 * right.mean()},
        )
        if case.cell["dataset"] == "Minesweeper":
            score = {"roc_auc": 100 * roc_auc_score(truth[test], p[:, 1])}
        rows.append(score | {"calibration_error": calibration_error(bins)})
        if case.method == "GraphGP" and "per_class" in case.cell:
            rows[-1]["bins"] = bins.round().astype(int).ravel()
            rows[-1]["interval"] = model.history_["accuracy"][1:]
    return rows


def spend(
    graph: Graph, truth: np.ndarray, queues: list[np.ndarray], by_doubt: bool = False
) -> list[Row]:
    """Label more and more of each queue of nodes, and score GraphGP at each budget.

    With ``by_doubt``, each fit reorders the rest of its queue, least confident first.
    """
    rows: list[Row] = [{"accuracies": [], "intervals": []} for _ in queues]
    for count in np.array(BUDGETS) * (truth.max() + 1):
        given = np.full((len(queues), len(truth)), -1)
        for labels, queue in zip(given, queues, strict=True):
            labels[queue[:count]] = truth[queue[:count]]
        # A draw may miss a class, so each numbers the classes that it has.
        codes = [np.unique(labels, return_inverse=True)[1] - 1 for labels in given]
        fits = fit(graph, np.array([c for c in codes if c.max() > 0]))
        for queue, row, labels in zip(queues, rows, given, strict=True):
            predicted = classes = np.unique(labels[labels >= 0])
            low = high = np.nan
            if len(classes) > 1:
                p = (fitted := next(fits)).probabilities
                predicted = classes[p.argmax(axis=1)]
                _, low, high = fitted.accuracy(labels < 0)
                if by_doubt:
                    queue[count:] = queue[count:][p[queue[count:]].max(1).argsort()]
            row["accuracies"].append(accuracy(predicted, truth, labels))
            row["intervals"].append((low, high))
    return rows


def measure_choice(case: Case, splits: list[int], device: str) -> list[Row]:
    """Accuracy against labels spent. A split draws the labels, or suggest's pool."""
    data = datasets.load(case.cell["dataset"])
    graph, truth = Graph.from_pyg(data), data.y.numpy()
    if case.method == "suggest":
        none, count = np.full(len(truth), -1), BUDGETS[-1] * (truth.max() + 1)
        queues = [choose(graph, none, count, seed) for seed in splits]
    else:
        queues = [np.random.default_rng(s).permutation(len(truth)) for s in splits]
    return spend(graph, truth, queues, by_doubt=case.method == "uncertainty")


EXPERIMENTS = [
    Experiment(
        "classify_cells",
        [
            case("GraphGP", GraphGP(), dataset, rate=rate, proportional=proportional)
            for proportional in (False, True)
            for dataset, rate in CELLS
        ],
        measure_score,
        splits=100,
        batch=50,
    ),
    Experiment(
        "classify_baselines",
        [
            case(method, model, dataset, rate=rate)
            for dataset, rate in CELLS
            for method, model in CLASSICAL.items()
        ],
        measure_accuracy,
        splits=20,
        batch=20,
    ),
    Experiment(
        "classify_travel",
        [
            case(method, model, dataset, per_class=per_class)
            for dataset in SEEN + UNSEEN
            for per_class in (2, 5, 20)
            for method, model in TRAVELLERS.items()
        ],
        measure_score,
        splits=20,
        batch=20,
    ),
    Experiment(
        "classify_ablation",
        [
            case(method, model, dataset, per_class=5)
            for dataset in SEEN[:6]
            for method, model in ABLATIONS.items()
        ],
        measure_score,
        splits=10,
        batch=10,
    ),
    Experiment(
        "classify_choice",
        [
            Case(method, {"dataset": dataset}, {"budgets": BUDGETS})
            for dataset in SEEN + UNSEEN
            for method in ("suggest", "random", "uncertainty")
        ],
        measure_choice,
        splits=10,
        batch=10,
    ),
]
