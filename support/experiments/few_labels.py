"""The experiments of Part II: ANEPN's Table 1 and Figure 1, and what explains them."""

from dataclasses import replace
from functools import partial

import numpy as np

from support.comparing.methods import case
from support.comparing.scoring import CPU_BATCH, fit_splits, measure_accuracy
from support.comparing.table_1 import CELLS, PUBLISHED, published, table1_models
from support.models import GCN
from support.runner.experiment import Case, Experiment
from support.runner.records import Row
from support.splits import accuracy

__all__ = ["CELLS", "EXPERIMENTS", "PUBLISHED", "published", "table1_models"]

FEWEST_LABELS = CELLS[::3]
FIRST_FIT = {"checkpoint": "first_fit"}
ABLATIONS: dict[str, Row] = {
    "ANEPN": {},
    "no smoothing loss": {"smooth_weight": 0.0},
    "no anti-smoothing loss": {"margin": 0.0},
    "neither loss": {"smooth_weight": 0.0, "margin": 0.0},
    "no pre-smoothing": {"presmoothing": 0},
    "full complement": {"negatives": "complement"},
    "other sampled pairs": {"pair_seed": 1},
    "margin 0.5": {"margin": 0.5},
    "margin 0.9": {"margin": 0.9},
    "margin 2": {"margin": 2.0},
    "stop at first fall": {"patience": 1},
}


def measure_curves(case: Case, splits: list[int], device: str) -> list[Row]:
    """Test accuracy and Variance Ratio at every epoch, scored after training ends."""
    rows = []
    for fit, labels, truth in fit_splits(case, splits, device):
        history = fit.history_
        curve = [accuracy(fit.classes_[p], truth, labels) for p in history["predicted"]]
        rows.append(
            {
                "accuracy": accuracy(fit.predict(), truth, labels),
                "stop": history["stop"],
                "first_epoch": history["epoch"][0],
                "accuracies": np.round(curve, 1),
                "variance_ratios": np.round(history["variance_ratio"]).astype(int),
            }
        )
    return rows


def _variants(
    method: str, changes: dict[str, Row], cells: list[tuple[str, float]]
) -> list[Case]:
    """Table 1's configuration of a method, with one change at a time."""
    return [
        case(
            name, replace(table1_models(*cell)[method], **change), cell[0], rate=cell[1]
        )
        for cell in cells
        for name, change in changes.items()
    ]


_experiment = partial(
    Experiment, measure=measure_accuracy, splits=30, batch=CPU_BATCH, gpu=True
)

EXPERIMENTS = [
    _experiment(
        "table1",
        [
            case(method, model, dataset, rate=rate)
            for dataset, rate in CELLS
            for method, model in table1_models(dataset, rate).items()
        ],
        splits=100,
    ),
    _experiment(
        "figure1",
        _variants("ANEPN", {"ANEPN": {"trace": True}}, FEWEST_LABELS),
        measure=measure_curves,
    ),
    _experiment("anepn_ablation", _variants("ANEPN", ABLATIONS, FEWEST_LABELS)),
    _experiment("gcn_checkpoint", _variants("GCN", {"GCN": FIRST_FIT}, CELLS)),
    _experiment(
        "baseline_variants",
        [
            *_variants("M3S", {"M3S, first fit": FIRST_FIT}, FEWEST_LABELS[1:]),
            *_variants(
                "ALaGCN",
                {f"ALaGCN, {k} epochs": {"epochs": k} for k in (10, 25, 50)},
                [CELLS[0], CELLS[2], CELLS[5], CELLS[6]],
            ),
        ],
        splits=20,
    ),
    _experiment(
        "depth",
        [
            case(f"GCN, {depth} layers", GCN(layers=depth), "Cora", rate=rate)
            for rate in (0.005, 0.04)
            for depth in (1, 2, 3, 4, 6, 8, 12)
        ],
        splits=20,
    ),
]
