"""The frame: paired notebooks, the package's halves, the record and the build."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jupytext
import pytest
from packaging.version import Version

from book import pair
from support import experiments
from support.experiments import catalogue
from support.experiments.few_labels import PUBLISHED

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(ROOT.glob("notebooks/*.py"))


def cells(notebook):
    return [(c.cell_type, c.source, c.metadata.get("tags")) for c in notebook.cells]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_pairs_agree(script):
    saved = [jupytext.read(path) for path in (script, script.with_suffix(".ipynb"))]
    for notebook in saved:
        assert cells(notebook) == cells(pair.paired(script)), "run `make notebooks`"


def test_every_notebook_is_paired_and_in_the_book():
    listed = re.findall(r"file: notebooks/(\S+)", (ROOT / "_toc.yml").read_text())
    notebooks = [path.stem for path in ROOT.glob("notebooks/*.ipynb")]
    assert sorted(listed) == sorted(notebooks) == [path.stem for path in SCRIPTS]


@pytest.mark.parametrize(
    ("imported", "absent"),
    [
        ("support", "numpy"),
        ("support.theory", "torch support.models"),
        ("support.models", "support.theory myst_nb"),
    ],
)
def test_importing_one_half_leaves_the_other(imported, absent):
    check = (
        f"import sys, {imported}; assert not {set(absent.split())} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


def test_readme_example():
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    names = {}
    exec(example[1], names)
    assert list(names["result"].columns) == ["label", "confidence"]
    assert names["result"]["label"].nunique() == 2


def test_readme_figures_are_the_recorded_ones():
    table1 = experiments.recorded("table1").groupby("method")["accuracy"].mean()
    classify = experiments.recorded("classify_cells").query("not proportional")[
        "accuracy"
    ]
    rows = {
        "This book": [*table1[list(PUBLISHED)], classify.mean()],
        "The ANEPN paper": [sum(cells) / 9 for cells in PUBLISHED.values()],
    }
    for name, means in rows.items():
        line = " | ".join([name, *(f"{mean:.1f}" for mean in means)])
        assert line in (ROOT / "README.md").read_text()


def test_the_manual_lists_every_experiment():
    manual = (ROOT / "book" / "running.md").read_text()
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| \d+ \|.*", manual, re.M)))
    modules = [f"support.experiments.{module}" for module in catalogue.MODULES]
    names = [e.name for m in modules for e in importlib.import_module(m).EXPERIMENTS]
    assert sorted(listed) == sorted(names)


def test_contributing_example(toy, toy_labels):
    guide = (ROOT / "CONTRIBUTING.md").read_text()
    names = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", guide, re.S)[1], names)
    probabilities = names["NeighbourVote"]().fit(toy, toy_labels).predict_proba()
    assert probabilities.shape == (toy.num_nodes, 3) and probabilities.max() > 0.5


def test_the_build_is_strict_and_its_cache_follows_the_code(tmp_path):
    """A book of one page, built with the real configuration."""
    ignored = shutil.ignore_patterns("_build", "*.md", "__pycache__")
    shutil.copytree(ROOT / "book", tmp_path / "book", ignore=ignored)
    for name in (
        "_config.yml",
        "requirements.txt",
        "pyproject.toml",
        "README.md",
        "LICENSE",
    ):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "_toc.yml").write_text("root: page")
    code = tmp_path / "support" / "answer.py"
    code.parent.mkdir()

    def build(text, strict=""):
        cell = "exec(open('support/answer.py').read())"
        source = f"# %% [markdown]\n# # Title\n# {text}\n\n# %%\n{cell}"
        notebook = jupytext.reads(source, "py:percent")
        notebook.metadata = {
            "kernelspec": {"name": "python3", "display_name": "Python"}
        }
        jupytext.write(notebook, tmp_path / "page.ipynb")
        program = shutil.which("jupyter-book", path=Path(sys.executable).parent)
        command = [program, "build", "book"]
        env = os.environ | {"BOOK_STRICT": strict, "PYTHONSTARTUP": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True
        )

    old_driver = (
        "warnings.warn_explicit('old driver', UserWarning, 'f', 1, 'torch.cuda')"
    )
    harmless = (
        f"import sys, warnings; print('font cache', file=sys.stderr); {old_driver}"
    )
    code.write_text(harmless)
    assert build("Fine.", strict="1").returncode == 0
    for page in "page.html", "edition/page.ipynb":
        assert "font cache" not in (tmp_path / "book/_build/html" / page).read_text()
    code.write_text(f"{harmless}; warnings.warn('our own fault')")
    assert build("Fine.").returncode == 0
    warned = build("Fine.", strict="1")
    assert warned.returncode != 0 and "our own fault" in warned.stdout + warned.stderr
    broken = build("{ref}`nowhere`")
    assert broken.returncode != 0 and "nowhere" in broken.stdout + broken.stderr
    code.write_text("1 / 0")
    crashed = build("Fine.")
    assert crashed.returncode != 0 and "ZeroDivision" in crashed.stdout + crashed.stderr


def test_the_wheels_lower_bounds_are_colabs_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    colab = (ROOT / "tests/colab-requirements.txt").read_text()
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", colab, re.M))
    bounds = dict(re.findall(r"([\w-]+)>=([\d.]+)", " ".join(project["dependencies"])))
    del bounds["torch-geometric"]  # Colab lacks it.
    assert "torch" in bounds
    assert all(Version(pins[name]) == Version(low) for name, low in bounds.items())


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_part_two_asks_for_a_gpu(script):
    part_two = (ROOT / "_toc.yml").read_text().split("caption:")[2]
    metadata = jupytext.read(script.with_suffix(".ipynb")).metadata
    assert (metadata.get("accelerator") == "GPU") == (script.stem in part_two)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_remakes_another_pythons_environment_or_says_what_to_get(tmp_path):
    def fake_python(path, version, otherwise):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'#!/bin/sh\n[ "$1" = -V ] && echo Python {version} || {otherwise}'
        )
        path.chmod(0o755)

    def make(python):
        command = ["make", ".venv/ok", f"BASE_PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".python-version").write_text("3.99\n")
    fake_python(tmp_path / ".venv/bin/python", "3.11.2", "true")
    (tmp_path / ".venv/ok").touch()
    refused = make("absent")
    assert refused.returncode and "uv python install 3.99" in refused.stdout
    fake_python(tmp_path / "right", "3.99.1", "cp $0 .venv/bin/python")
    assert "pip install" in make("./right").stdout
    assert "pip install" not in make("absent").stdout
