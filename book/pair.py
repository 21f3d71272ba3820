"""Write each notebook's ``.ipynb`` from its ``.py``: ``python book/pair.py [FILES]``.

The script is the source. Both get the same pointer to the clean edition and the same
set-up cell, and their MyST is put in the form that plain Markdown shows best.
"""

import re
import sys
import tomllib
from functools import cache
from pathlib import Path

import jupytext
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

ROOT = Path(__file__).resolve().parents[1]
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
POINTER_TAG, SETUP_TAG = "edition-pointer", "hosted-setup"
POINTER = (
    "> **This is the chapter's source.** Some markup shows, and each number that the "
    "text quotes appears under the cell that computes it. For the clean edition, run "
    "`make lab` or {download}."
)
INSTALL = """\
# Install the book's package if it is missing, as on a hosted runtime such as Colab.
import importlib.util
import subprocess
import sys

if importlib.util.find_spec("support") is None:
    site = "{site}"
    wheel = f"{{site}}/{wheel}"
    install = [sys.executable, "-m", "pip", "install", wheel]
    pip = subprocess.run(install, capture_output=True, text=True)
    if pip.returncode:
        raise RuntimeError(f"Could not install {{wheel}}:\\n{{pip.stderr}}")
    importlib.invalidate_caches()"""
EXPLAIN = """\
# This notebook needs only the book's package.
import importlib.util

if importlib.util.find_spec("support") is None:
    raise ModuleNotFoundError(
        "The book's package is not installed. On the book's site, choose Package in "
        "the download menu, and put that file beside this notebook. In a cell, run\\n"
        "    %pip install {wheel}\\n"
        "Then run this notebook again. In a copy of the repository, run `make lab`."
    )"""
IMPORT = """
_ = importlib.import_module("support")  # Before PyG, to hide a notice on its import."""
ON_A_GPU = ("08", "09", "10", "11")  # Part II, which trains networks.


def configured_site() -> str:
    """The site's address in ``_config.yml``, with no final slash, or ``""``."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    return (config.get("html", {}).get("baseurl") or "").rstrip("/")


def wheel_name() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return f"{project['name'].replace('-', '_')}-{project['version']}-py3-none-any.whl"


def setup_cell(site: str) -> str:
    """Code that installs the package from the site or, with no address, says how."""
    return (INSTALL if site else EXPLAIN).format(site=site, wheel=wheel_name()) + IMPORT


def runtime(name: str) -> dict:
    """A notebook's metadata that tells Jupyter and Colab what to run it on."""
    gpu = {"accelerator": "GPU", "colab": {"gpuType": "T4"}}
    return {"kernelspec": KERNEL} | (gpu if name.startswith(ON_A_GPU) else {})


def pointer_cell(site: str, name: str) -> str:
    link = f"[download it]({site}/edition/{name}.ipynb)"
    return POINTER.format(download=link if site else "use the site's download button")


def colon_fences(text: str) -> str:
    """Jupyter shows a backtick fence as code. In a colon fence, maths still renders."""

    def rewrite(block: re.Match[str]) -> str:
        if not block["head"].startswith("{"):
            return block[0]
        fence, body = ":" * len(block["fence"]), colon_fences(block["body"]).strip("\n")
        body = f"\n{body}\n\n" if body else ""
        return f"{fence}{block['head']}{block['options']}{body}{fence}"

    block = (
        r"^(?P<fence>`{3,}|:{3,})(?P<head>[^\n]*\n)"
        r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence)$"
    )
    return re.sub(block, rewrite, text, flags=re.MULTILINE | re.DOTALL)


@cache
def label_files() -> dict[str, str]:
    """The file that holds each label, as a path from ``notebooks/``."""
    files = {file: f"{file.stem}.ipynb" for file in ROOT.glob("notebooks/*.py")}
    files |= {file: f"../book/{file.name}" for file in ROOT.glob("book/*.md")}
    label = re.compile(
        r"^(?:# )?(?:\(|:label: |:name: )([\w-]+)(?:\)=)?$", re.MULTILINE
    )
    return {
        name: path
        for file, path in files.items()
        for name in label.findall(file.read_text("utf-8"))
    }


def markdown_links(text: str, notebook: str) -> str:
    """Write the roles that carry their own words as links that name their file."""

    def to_page(role: re.Match[str]) -> str:
        return f"[{role[1]}]({role[2]}{'.md' if 'book/' in role[2] else '.ipynb'})"

    def to_label(link: re.Match[str]) -> str:
        file = label_files().get(link[1], "")
        return f"]({'' if file == notebook else file}#{link[1]})"

    text = re.sub(r"\{doc\}`([^`<]+) <([^`>]+)>`", to_page, text)
    text = re.sub(r"\{ref\}`([^`<]+) <([^`>]+)>`", r"[\1](#\2)", text)
    return re.sub(r"\]\([\w./]*#([\w-]+)\)", to_label, text)


def paired(script: Path) -> NotebookNode:
    """The notebook that both files of a pair should hold."""
    notebook, site = jupytext.read(script), configured_site()
    opening, *rest = [
        cell
        for cell in notebook.cells
        if not {POINTER_TAG, SETUP_TAG} & set(cell.metadata.get("tags", []))
    ]
    pointer = new_markdown_cell(pointer_cell(site, script.stem))
    pointer.metadata.tags = [POINTER_TAG, "remove-cell"]
    setup = new_code_cell(setup_cell(site))
    setup.metadata.tags = [SETUP_TAG, "remove-cell"]
    notebook.cells = [pointer, opening, setup, *rest]
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.source = f"cell-{number}", cell.source.strip()
        if cell.cell_type == "markdown":
            cell.source = markdown_links(
                colon_fences(cell.source), f"{script.stem}.ipynb"
            )
    kept = ",".join(runtime(script.stem))
    notebook.metadata = {
        "jupytext": {
            "formats": "ipynb,py:percent",
            "notebook_metadata_filter": f"{kept},-jupytext.text_representation",
        },
        **runtime(script.stem),
    }
    return notebook


if __name__ == "__main__":
    for script in map(Path, sys.argv[1:] or sorted(ROOT.glob("notebooks/*.py"))):
        notebook = paired(script)
        jupytext.write(notebook, script, fmt="py:percent")
        jupytext.write(notebook, script.with_suffix(".ipynb"))
