"""Chapters 10 and 11 draw whatever a reader's settings cell asks for."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import jupytext
import matplotlib
import pytest

from support import experiments
from support.datasets import DatasetUnavailable, toy_graph
from support.models import SGC
from support.runner.records import SHIPPED

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
THREE = ["Cora", "citeseer", "Pubmed"]


@pytest.fixture
def run_chapter(monkeypatch):
    """Run the reader's part of a chapter. Gives its names, and the reader's tables."""
    shown = []
    monkeypatch.setattr("support.page.table", lambda frame, *_: shown.append(frame))

    def run(chapter, **settings):
        names = {"__name__": "__main__"}
        with matplotlib.rc_context():
            for cell in jupytext.read(NOTEBOOKS / f"{chapter}.py").cells:
                if "## A table for your" in cell.source or "## Recap" in cell.source:
                    break
                if cell.cell_type == "code":
                    exec(cell.source, names)
                if "settings" in cell.metadata.get("tags", []):
                    names |= settings
                    shown.clear()
        assert all(frame.size for frame in shown)
        assert "nan" not in shown[0].to_string().lower()
        return names, shown

    return run


def zeros(data, labels):
    return [0] * data.num_nodes


def test_a_readers_methods_stand_beside_the_record_and_the_paper(run_chapter, real):
    real("PubMed")
    methods = [SGC(hops=1), "labelpropagation", zeros]
    names, (table, leads) = run_chapter(
        "10_table_1", METHODS=methods, GRAPHS=["Citeseer", "Pubmed"], SPLITS=2
    )
    assert list(table)[:4] == ["SGC(hops=1)", "LabelPropagation", "zeros", "GCN"]
    assert table.index.unique(0).tolist() == ["Citeseer 0.5%", "Pubmed 0.03%"]
    pubmed = table.loc["Pubmed 0.03%"]
    assert pubmed["zeros"].tolist() == ["20.8 ± 0.0", "–", "–", "–"]
    assert pubmed["ANEPN"]["paper"] == "60.8" and pubmed["ANEPN"]["your run"] == "–"
    assert len(leads) == 12 and (leads["paired splits"] == 2).all()
    low, high = names["axes"][0, 0].get_xlim()
    assert 0 <= low < high <= 100


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({"GRAPHS": "Citeseer", "METHODS": "GCN", "SPLITS": 1}, 4),
        ({"GRAPHS": ["Cora"], "RATES": [0.02, 0.1], "METHODS": [zeros]}, 5),
        ({"GRAPHS": [toy_graph(90), toy_graph(99)], "RATES": 0.1, "METHODS": zeros}, 2),
    ],
)
def test_any_subset_of_table_1_is_drawn(run_chapter, real, settings, rows):
    real("Cora")
    assert len(run_chapter("10_table_1", **settings)[1][0]) == rows


def test_the_whole_table_is_drawn(run_chapter, monkeypatch):
    worse = experiments.recorded("table1").assign(accuracy=12.3)
    monkeypatch.setattr(experiments, "compare", lambda *_, **__: worse, raising=False)
    table, leads = run_chapter("10_table_1")[1]
    assert table.shape == (36, 4) and len(leads) == 27
    assert (table.xs("your run", level=1) == "12.3 ± 0.0").all(axis=None)


def test_offline_the_record_is_drawn(run_chapter, monkeypatch, capsys):
    def offline(name):
        raise DatasetUnavailable("no network")

    monkeypatch.setattr("support.comparing.cells.named_problem", offline)
    table = run_chapter("10_table_1")[1][0]
    assert table.index.unique(1).tolist() == ["record, all splits", "paper"]
    assert "did NOT happen" in capsys.readouterr().out


def test_the_command_shown_makes_the_same_run(tmp_path, real):
    real("Cora")
    source = "def one(data, labels): return [1] * len(labels)\nMETHODS = ['SGC', one]"
    (tmp_path / "mine.py").write_text(source)
    exec(source, mine := {})
    command = experiments.table1_command(
        mine["METHODS"], ["cora"], [0.02], 2, "my runs"
    )
    note, line = command.splitlines()
    assert "METHODS in mine.py" in note
    words = [sys.executable, *shlex.split(line)[1:], "--jobs", "1"]
    subprocess.run(words, cwd=tmp_path, env=os.environ, check=True)

    file = tmp_path / "my runs" / "table1.jsonl"
    saved = file.read_text()
    options = {"rate": 0.02, "splits": 2, "folder": file.parent, "name": "table1"}
    assert len(experiments.compare(mine["METHODS"], "Cora", **options)) == 4
    assert file.read_text() == saved and len(experiments.read_results(file)) == 4


def worse_than_the_record(name, folder, splits, **only):
    """Stands in for a reader's run, with scores that no claim of the chapter fits."""
    rows = experiments.results(experiments.find(name).only(**only), SHIPPED, "cpu")
    return rows[rows["split"] < splits].assign(accuracy=12.3)


@pytest.mark.parametrize(
    "settings",
    [
        {"GRAPHS": THREE, "METHODS": None, "SPLITS": 30},
        {"GRAPHS": ["Pubmed"], "METHODS": [], "SPLITS": 1},
        {"SPLITS": 0},  # No rows, as when offline.
    ],
)
def test_any_subset_of_figure_1_is_drawn(run_chapter, settings, monkeypatch):
    monkeypatch.setattr(experiments, "rerun", worse_than_the_record)
    table = run_chapter("11_figure_1", **settings)[1][0]
    assert ("12.3" in table.to_string()) == (settings["SPLITS"] != 0)
