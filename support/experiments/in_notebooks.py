"""Rerun an experiment from a chapter: on the reader's machine, or in the build."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from support.experiments.catalogue import find, recorded
from support.runner.running import run

NOT_RUN = "The rerun did NOT happen, so only the record is shown."


def gpu_at_hand() -> bool:
    """Whether a notebook should default to its full run: never in a build or test."""
    import torch

    return torch.cuda.is_available() and not os.environ.get("BOOK_BUILD")


def saved_in(folder: str | Path) -> dict[str, Any]:
    """Options for ``compare``: save in ``folder`` and use every core, unless building.

    On Colab, a folder under ``/content/drive`` first asks for your Google Drive.
    """
    if os.environ.get("BOOK_BUILD"):
        return {"folder": None, "jobs": 1, "progress": False}
    if Path(folder).is_relative_to("/content/drive"):
        from google.colab import drive

        drive.mount("/content/drive")
    return {"folder": folder, "jobs": -1}


def rerun(name: str, folder: str | Path, splits: int, **only: Any) -> pd.DataFrame:
    """:func:`run` for a notebook: on a GPU if there is one, saying what happened.

    ``only`` selects cases, as in :meth:`Experiment.only`. If a graph cannot be
    downloaded there are no rows. A build or test neither reads nor writes ``folder``.
    """
    from support.datasets import DatasetUnavailable

    with tempfile.TemporaryDirectory() as scratch:
        options = saved_in(folder)
        options["folder"] = options["folder"] or scratch
        try:
            rows = run(find(name).only(**only), splits=splits, device="auto", **options)
        except DatasetUnavailable as reason:
            print(f"{NOT_RUN}\n{reason}")
            return recorded(name).iloc[:0]
    print(f"{name}: {len(rows)} fits, made on {rows['hardware'].iloc[-1]}.")
    return rows


def table1_command(
    methods: Any, graphs: Any, rates: Any, splits: int, folder: str | Path
) -> str:
    """The terminal's form of chapter 10's run. Objects go in a file, ``mine.py``."""
    words, in_file = ["python", "-m", "support", "reproduce", "table1"], []
    for flag, name, given in (
        ("--dataset", "GRAPHS", graphs),
        ("--method", "METHODS", methods),
    ):
        listed = given if isinstance(given, list | tuple) else [given]
        if all(isinstance(entry, str) for entry in listed):
            words += [flag, *listed]
        else:
            words += [flag, f"mine:{name}"]
            in_file.append(name)
    words += ["--rate", *map(str, np.ravel("all" if rates is None else rates))]
    words += ["--splits", str(splits), "--out", str(folder)]
    note = f"# First define {' and '.join(in_file)} in mine.py, as they are here.\n"
    return note * bool(in_file) + shlex.join(words)
