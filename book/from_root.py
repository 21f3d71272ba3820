"""Make ``jupyter-book build book`` a strict build of the whole repository.

The configuration and the notebooks lie outside ``book/``, where Jupyter Book does not
look, so this extension starts the real build from the root and exits with its status.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import click
from environment import prepare
from sphinx.application import Sphinx

BOOK = Path(__file__).resolve().parent
ROOT = BOOK.parent


def fingerprint() -> str:
    """A hash of all that a cell's output depends on, beyond its own notebook."""
    files = [
        ROOT / "requirements.txt",
        *ROOT.glob("support/*.mplstyle"),
        *sorted(ROOT.glob("support/**/*.py")),
        *sorted(ROOT.glob("support/results/*.jsonl")),
    ]
    downloads = Path.home() / ".cache" / "graph-convolution-book"
    data = Path(os.environ.get("GRAPH_DATA") or downloads)
    digest = hashlib.sha256(repr(sorted(data.glob("*/raw"))).encode())
    for name in ("GRAPH_FILES", "BOOK_STRICT"):
        digest.update(f"{name}={os.environ.get(name)}".encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def setup(app: Sphinx) -> None:
    output = BOOK / "_build"
    stamp = output / "fingerprint"
    if not stamp.exists() or stamp.read_text() != fingerprint():
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        stamp.write_text(fingerprint())

    options = sys.argv[2:]
    options.remove(click.get_current_context().params["path_source"])
    # Without --all, a second build would skip the pages that warned and pass.
    strict = ["--all", "--warningiserror", "--keep-going"]
    program = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    build = ["build", str(ROOT), "--path-output", str(BOOK), *strict, *options]
    prepare()
    sys.exit(subprocess.call(program + build))
