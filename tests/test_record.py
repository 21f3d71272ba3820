"""The shipped record is whole, and is what the code makes today."""

from importlib import import_module

import numpy as np
import pytest

from support import experiments
from support.comparing.scoring import METRICS
from support.datasets import DatasetUnavailable
from support.experiments import catalogue
from support.runner import records

EXPERIMENTS = {
    experiment.name: experiment
    for module in catalogue.MODULES
    for experiment in import_module(f"support.experiments.{module}").EXPERIMENTS
}
# Each experiment lists a cheap case of every method first.
FIRST_CASES = {
    f"{name}: {case.method}": (experiment, case)
    for name, experiment in EXPERIMENTS.items()
    for case in reversed(experiment.cases)
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_record_has_every_case_and_split_and_nothing_else(name):
    expected = len(EXPERIMENTS[name].cases) * EXPERIMENTS[name].splits
    assert len(experiments.recorded(name)) == expected
    saved = experiments.read_results(records.SHIPPED / f"{name}.jsonl")
    assert (saved["device"] == "cpu").sum() == expected


def test_no_record_outlives_its_experiment():
    saved = {path.stem for path in records.SHIPPED.glob("*.jsonl")}
    assert saved == {*EXPERIMENTS, "benchmark", "active_peers"}


def agree(method, value, now, then):
    """Within what another machine's rounding can do, and no more."""
    now, then = np.array(now, dtype=float), np.array(then, dtype=float)
    if value in ("accuracies", "variance_ratios"):  # Late epochs amplify rounding.
        now, then = now[:100], then[:100]
    if value in (*METRICS, "accuracies"):  # Percent of the nodes.
        # Deep networks on a dozen labels, and k-means, amplify rounding.
        chaotic = method.startswith(("ALaGCN", "M3S"))
        return np.abs(now - then).mean() < (3 if chaotic else 1)
    gap, size = (np.linalg.norm(np.nan_to_num(v)) for v in (now - then, then))
    return (np.isnan(now) == np.isnan(then)).all() and gap <= 0.03 * size + 1e-9


@pytest.mark.parametrize("name", FIRST_CASES)
def test_the_code_still_makes_its_record(name):
    experiment, case = FIRST_CASES[name]
    selected = experiment.only(method=case.method, **case.cell)
    then = experiments.results(selected, records.SHIPPED, "cpu").iloc[0]
    try:
        (now,) = experiment.measure(case, [0], "cpu")
    except DatasetUnavailable as error:
        pytest.skip(str(error))
    now = {k: v for k, v in now.items() if k in then and k != "seconds"}
    changed = {
        k: (then[k], v) for k, v in now.items() if not agree(case.method, k, v, then[k])
    }
    assert now and not changed, (
        f"run: python -m support reproduce {experiment.name} --remake "
        "--device cpu --out support/results"
    )
