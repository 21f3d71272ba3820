"""The runner: resuming, keeping configurations apart, and its files."""

import re
import subprocess
import sys
from dataclasses import replace

import joblib
import numpy as np
import psutil
import pytest

from support import datasets
from support.comparing import methods, scoring
from support.experiments import (
    Case,
    Experiment,
    read_results,
    rerun,
    results,
    run,
)
from support.models import GCN, SGC
from support.runner import records

QUIET = {"jobs": 1, "progress": False}


def powers():
    def measure(case, splits, device):
        return [
            {"value": case.cell["base"] * s ** case.config["power"]} for s in splits
        ]

    cases = [Case("power", {"base": base}, {"power": 2}) for base in (1, 10)]
    return Experiment("powers", cases, measure, splits=4, batch=2)


def accuracies(case, splits):
    return [row["accuracy"] for row in scoring.measure_accuracy(case, splits, "cpu")]


VALUES = [0, 1, 4, 9, 0, 10, 40, 90]


def test_an_interrupted_run_loses_and_doubles_nothing(tmp_path):
    finished, interrupt_at = [], [3]

    def measure(case, splits, device):
        if len(finished) in interrupt_at:
            raise KeyboardInterrupt
        finished.append((case.cell["base"], *splits))
        return powers().measure(case, splits, device)

    experiment = replace(powers(), measure=measure)
    with pytest.raises(KeyboardInterrupt):
        run(experiment, tmp_path, **QUIET)
    assert len(results(experiment, tmp_path)) == 6
    interrupt_at.clear()
    assert run(experiment, tmp_path, **QUIET)["value"].tolist() == VALUES
    assert len(finished) == len(set(finished)) == 4
    assert len(records.read(tmp_path / "powers.jsonl")) == 8


def test_other_configurations_and_devices_are_kept_but_not_mixed_in(tmp_path):
    cubes = replace(powers(), cases=[Case("power", {"base": 1}, {"power": 3})])
    run(powers(), tmp_path, **QUIET)
    with pytest.raises(ValueError, match="read_results opens it whole"):
        results(cubes, tmp_path)
    assert run(cubes, tmp_path, **QUIET)["value"].tolist() == [0, 1, 8, 27]
    assert results(powers(), tmp_path)["value"].tolist() == VALUES
    assert results(powers(), tmp_path, "cuda").empty


def test_results_finds_every_split_on_any_device_and_no_missing_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="powers.jsonl"):
        results(powers(), tmp_path)
    run(powers(), tmp_path, splits=6, **QUIET)
    assert len(results(powers(), tmp_path)) == 12
    assert len(run(powers(), tmp_path, splits=2, **QUIET)) == 4
    path = tmp_path / "powers.jsonl"
    path.write_text(path.read_text().replace('"cpu"', '"cuda"'))
    assert results(powers(), tmp_path)["device"].tolist() == ["cuda"] * 12


def test_read_results_opens_rows_of_settings_that_are_gone(tmp_path):
    run(powers(), tmp_path, **QUIET)
    run(
        replace(powers(), cases=[Case("old", {"base": 1}, {"power": 3})]),
        tmp_path,
        **QUIET,
    )
    rows = read_results(tmp_path / "powers.jsonl")
    assert rows.query("method == 'power'")["value"].sum() == sum(VALUES)
    assert rows.query("method == 'old'")["config"].tolist() == [{"power": 3}] * 4


def test_remaking_replaces_the_chosen_rows_and_only_once_it_has_new_ones(tmp_path):
    run(powers(), tmp_path, **QUIET)
    broken = replace(powers(), measure=lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(broken, tmp_path, remake=True, **QUIET)
    assert results(powers(), tmp_path)["value"].tolist() == VALUES
    changed = replace(powers(), measure=lambda _, s, __: [{"value": -1}] * len(s))
    run(changed.only(base=10), tmp_path, splits=3, remake=True, **QUIET)
    assert results(powers(), tmp_path)["value"].tolist() == [0, 1, 4, 9, -1, -1, -1, 90]


def test_a_cut_line_is_named_and_costs_only_its_own_row(tmp_path):
    run(powers(), tmp_path, **QUIET)
    path = tmp_path / "powers.jsonl"
    path.write_text(cut := path.read_text()[:-20])
    with pytest.warns(match="line 10 "):
        assert len(read_results(path)) == 7
    with pytest.warns(match="damaged"):
        assert run(powers(), tmp_path, **QUIET)["value"].tolist() == VALUES
    assert cut.splitlines()[-1] in path.read_text().splitlines()


def test_an_unwritable_folder_fails_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        run(replace(powers(), measure=lambda *_: 1 / 0), tmp_path / "file", **QUIET)


def test_workers_end_when_the_runner_is_killed(tmp_path):
    script = """
import os, time
from support.experiments import Case, Experiment, run
def measure(case, splits, device):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(200)
run(Experiment("x", [Case("m", {})], measure, splits=2), ".", jobs=2)
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as runner:
        workers = [psutil.Process(int(runner.stdout.readline())) for _ in range(2)]
        runner.kill()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_batch_too_large_for_the_device_is_divided(monkeypatch):
    case = methods.case("GCN", GCN(epochs=5), "toy", per_class=2)
    whole, sizes, train = (
        accuracies(case, [0, 1, 2]),
        [],
        GCN._train,
    )

    def counted(self, graph, splits):
        sizes.append(len(splits.seeds))
        return train(self, graph, splits)

    monkeypatch.setattr(GCN, "_train", counted)
    monkeypatch.setattr(GCN, "largest_batch", lambda *_: 2)
    assert accuracies(case, [0, 1, 2]) == whole
    assert sizes == [2, 1]


def test_a_notebook_rerun_says_when_it_is_offline(tmp_path, monkeypatch, capsys):
    def offline(name):
        raise datasets.DatasetUnavailable("no network")

    monkeypatch.setenv("BOOK_BUILD", "1")
    monkeypatch.setattr(scoring, "named_problem", offline)
    assert rerun("table1", tmp_path, 1, method="GCN").empty
    assert "did NOT happen" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())


def test_parallel_processes(tmp_path):
    assert run(powers(), tmp_path, jobs=2, progress=False)["value"].tolist() == VALUES


def test_a_local_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.Client(host="127.0.0.1", **cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert run(powers(), tmp_path, progress=False)["value"].tolist() == VALUES


def test_format_1_still_opens(tmp_path):
    (tmp_path / "powers.jsonl").write_text(
        '{"format":1}\r\n'
        '{"setup":"a","config":{"power":2},"versions":{"numpy":"2"},'
        '"device":"cpu","hardware":"x"}\r\n'
        '{"setup":"a","method":"power","cell":{"base":10},"split":3,"value":90}\r\n\r\n'
    )
    assert results(powers(), tmp_path).to_dict("records") == [
        {"method": "power", "base": 10, "split": 3, "value": 90}
        | {"config": {"power": 2}, "versions": {"numpy": "2"}}
        | {"device": "cpu", "hardware": "x"}
    ]


@pytest.mark.parametrize("text", ['{"format":2}\n', "", "a,b\n"])
def test_an_unreadable_file_is_refused_and_left_alone(tmp_path, text):
    path = tmp_path / "powers.jsonl"
    path.write_text(text)
    with pytest.raises(ValueError, match="cannot read .*powers.jsonl"):
        run(powers(), tmp_path, **QUIET)
    assert path.read_text() == text


def test_models_see_only_the_sampled_labels_and_are_scored_on_the_rest(monkeypatch):
    scoring._warm_up("cpu")
    seen, fit_many = [], GCN.fit_many

    def spy(self, graph, label_sets, seeds):
        seen.extend(label_sets)
        return fit_many(self, graph, label_sets, seeds)

    monkeypatch.setattr(GCN, "fit_many", spy)
    case = methods.case("GCN", GCN(epochs=20), "toy", per_class=2)
    rows = accuracies(case, [0, 1])
    assert [(labels >= 0).sum() for labels in seen] == [6, 6]
    data, hidden = datasets.toy_graph(), seen[1] < 0
    predicted = GCN(epochs=20, seed=1, device="cpu").fit(data, seen[1]).predict()
    expected = 100 * np.mean((predicted == data.y.numpy())[hidden])
    assert rows[1] == pytest.approx(expected)


def test_command_line(tmp_path, real):
    command = [sys.executable, "-m", "support", "reproduce", "--out", str(tmp_path)]
    refused = subprocess.run(
        [*command, "--method", "GNN"], capture_output=True, text=True
    )
    assert refused.returncode == 1 and "no method 'GNN'; choose from" in refused.stderr

    real("CiteSeer")
    small = ["--method", "GCN", "--dataset", "Citeseer", "--splits", "2", "--jobs", "1"]
    done = subprocess.run(command + small, capture_output=True, text=True, check=True)
    assert re.search(r"0\.005 +GCN +[\d.]+ ± [\d.e+]+ +43\.6", done.stdout)
    assert len(records.read(tmp_path / "table1.jsonl")) == 6


def test_a_case_with_another_model_is_measured_again_and_both_are_kept(tmp_path):
    def with_model(model):
        case = Case("mine", {"dataset": "toy", "per_class": 2}, model=model)
        return Experiment("x", [case], scoring.measure_accuracy, splits=1)

    smoothed = run(with_model(SGC()), tmp_path, **QUIET)["accuracy"].item()
    with pytest.raises(ValueError, match="no rows"):
        results(with_model(SGC(hops=0)), tmp_path)
    assert run(with_model(SGC(hops=0)), tmp_path, **QUIET)["accuracy"].item() < smoothed
    assert results(with_model(SGC()), tmp_path)["accuracy"].item() == smoothed
    assert len(read_results(tmp_path / "x.jsonl")) == 2


def test_an_older_score_is_read_by_what_it_measured(tmp_path):
    setup = '{"setup":"a","config":{},"versions":{},"device":"cpu","hardware":"x"}'
    row = '{"setup":"a","method":"m","cell":{"dataset":"%s"},"split":0,"score":%s}'
    ours = ',"calibration_error":0.1'
    cells = [("Cora", f"70{ours}"), ("Minesweeper", f"60{ours}"), ("mine", "5")]
    path = tmp_path / "old.jsonl"
    path.write_text("\n".join(['{"format":1}', setup, *(row % cell for cell in cells)]))
    rows = read_results(path)[["accuracy", "roc_auc", "score"]].fillna(0)
    assert (rows.to_numpy() == np.diag([70, 60, 5])).all()
