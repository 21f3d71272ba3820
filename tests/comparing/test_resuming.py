"""With a folder, ``compare`` measures what is new or changed, and nothing else."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from support.comparing import forecast
from support.experiments import Case, Experiment, compare, read_results
from support.runner.fingerprint import fingerprint

SOURCE = """
import functools, numpy as np, torch
CONFIG = {"rate": 0.1, "kinds": {"a", "b", "c"}}
PRIOR = np.zeros(3)
def helper(x): return x + 1
class Net(torch.nn.Module):
    width = 16
    @property
    def depth(self): return 2
    def forward(self, x): return [helper(row) for row in x]
@torch.no_grad()
@functools.cache
def cached(): return 7
def make(scale):
    def method(data, labels, epochs=30, *, hops=2):
        return Net()(data.x) * scale * CONFIG["rate"] + PRIOR + cached()
    return method
method = functools.partial(make(1.5), epochs=40)
"""


def defined(source):
    exec(source, names := {"__name__": "__main__"})
    return fingerprint(names["method"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.1", "0.2"),
        ('"c"', '"d"'),
        ("zeros", "ones"),
        ("x + 1", "x - 1"),
        ("16", "32"),
        ("return 2", "return 3"),
        ("return 7", "return 8"),
        ("1.5", "2.5"),
        ("hops=2", "hops=3"),
        ("40", "50"),
        ("data.x", "data.pos"),
    ],
)
def test_any_edit_that_a_method_can_reach_changes_its_fingerprint(old, new):
    assert defined(SOURCE) != defined(SOURCE.replace(old, new))


def test_comments_and_other_code_do_not():
    assert defined(SOURCE) == defined(f"# A note.\n\nother = 5\n{SOURCE}")


def test_a_readers_module_is_followed(tmp_path, monkeypatch):
    (tmp_path / "my_layers.py").write_text("WIDTH = 16\ndef build(): return WIDTH")
    monkeypatch.syspath_prepend(tmp_path)
    sources = [
        "import my_layers\ndef method(): return my_layers.build()",
        "def method():\n from my_layers import build\n return build()",
    ]
    before = set(map(defined, sources))
    monkeypatch.setattr("my_layers.WIDTH", 32)
    assert not before & set(map(defined, sources))


def test_fingerprints_are_the_same_in_another_process_and_after_use():
    script = (
        f"{SOURCE}\nfrom support import datasets, models\n"
        "from support.runner.fingerprint import fingerprint\n"
        "every = [models.M3S(epochs=1), models.ANEPN(epochs=1), models.GraphGP()]\n"
        "print(fingerprint([method, every]))\n"
        "import copy; data = datasets.toy_graph(60)\n"
        "for model in every: copy.deepcopy(model).fit(data, data.y)\n"
        "print(fingerprint([method, every]))"
    )
    printed = [
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    ]
    assert len(set(b"".join(printed).split())) == 1


def test_an_interrupted_run_loses_no_fit(toy, tmp_path):
    calls = []

    def method(data, labels):
        calls.append(np.flatnonzero(labels >= 0).tobytes())
        if len(calls) == 3:
            raise KeyboardInterrupt
        return np.zeros(len(labels))

    def run(splits):
        return compare(method, toy, per_class=2, splits=splits, folder=tmp_path)

    with pytest.raises(KeyboardInterrupt):
        run(4)
    assert len(read_results(tmp_path / "compare.jsonl")) == 2
    assert run(4)["split"].tolist() == [0, 1, 2, 3]
    assert calls.count(calls[0]) == calls.count(calls[1]) == 1
    made = len(calls)
    assert len(run(4)) == 4 and len(calls) == made


def test_only_what_changed_is_measured_again(toy, tmp_path):
    def run(answer, data=toy, **options):
        methods = {"mine": lambda _, labels: np.full(len(labels), answer), "SGC": "SGC"}
        compare(methods, {"g": data}, per_class=2, splits=1, folder=tmp_path, **options)
        return read_results(tmp_path / "compare.jsonl")["method"].tolist()

    assert run(0) == run(0) == ["SGC", "mine"]
    assert run(1) == ["SGC", "mine", "mine"]
    assert len(run(1, toy.subgraph(toy.y < 2))) == 5
    assert len(run(1, metrics={"n": lambda truth, _: len(truth)})) == 7


def test_a_forecast_scales_the_timed_fits_and_keeps_them(tmp_path):
    def measure(case, splits, device):
        return [{"seconds": case.config["cost"]} for _ in splits]

    cases = [
        Case("m", {"dataset": dataset, "rate": rate}, {"cost": cost})
        for dataset, cost in [("small", 1), ("large", 100)]
        for rate in (1, 2, 3)
    ]
    experiment = Experiment("x", cases, measure, splits=10)
    left = forecast.seconds_left(experiment, tmp_path, "cpu", 1)
    assert left == (56, 28 * 101) and len(read_results(tmp_path / "x.jsonl")) == 4
    assert "56 fits are left: about 47 minutes" in forecast.time_notice(*left, "cpu")
    unused = replace(experiment, measure=None)
    assert forecast.seconds_left(unused, tmp_path, "cpu", 2) == (56, 14 * 101)


def test_on_colab_the_folder_is_said_to_be_temporary(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "google.colab", sys)
    rows = compare("SGC", "toy", rate=0.1, splits=3, folder=tmp_path, forecast=True)
    assert isinstance(rows, pd.DataFrame) and len(rows) == 3
    said = capsys.readouterr().out
    assert "compare.jsonl" in said and "Colab deletes" in said and "1 fit" in said
