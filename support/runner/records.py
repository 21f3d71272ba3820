"""Result files: JSON lines that say how each number was made.

Format 1. The first line is ``{"format": 1}``. A line with a ``config`` describes a
set-up: its id (``setup``), configuration, library versions, device and hardware.
Every other line is one result: ``setup``, ``method``, ``cell``, ``split`` and the
measured values. It follows its set-up. A set-up with a model has its ``fingerprint``.
"""

import hashlib
import json
import os
import platform
import warnings
from collections.abc import Container
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from support.runner.fingerprint import fingerprint

FORMAT = 1
HEADER = f'{{"format":{FORMAT}}}'
SHIPPED = Path(__file__).parents[1] / "results"
LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch", "torch-geometric")
SETUP = ("config", "versions", "device", "hardware", "fingerprint")

Row = dict[str, Any]


def canonical(value: Any) -> str:
    """JSON text that is equal exactly when two settings are."""
    return json.dumps(value, sort_keys=True, default=_plain)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else fingerprint(value)


@cache
def environment(device: str) -> Row:
    """The library versions and hardware of this process."""
    hardware = f"{platform.machine()} CPU, {os.cpu_count()} cores"
    if device != "cpu":
        import torch

        hardware = torch.cuda.get_device_name(device)
    versions = {name: version(name) for name in LIBRARIES}
    return {
        "versions": {"python": platform.python_version(), **versions},
        "device": device.partition(":")[0],
        "hardware": hardware,
    }


def read(path: Path) -> list[Row]:
    """Every result in a file, each joined with its set-up.

    A damaged line is skipped, with a warning that names it.
    """
    rows, damaged = _parse(path)
    if damaged:
        warnings.warn(
            f"{path}: skipped damaged line {', '.join(map(str, list(damaged)[:5]))} "
            f"({len(damaged)} in all); the other {len(rows)} results were read",
            stacklevel=2,
        )
    return [_with_present_names(row, path) for row in rows]


def _with_present_names(row: Row, path: Path) -> Row:
    """Releases to 0.2 saved chapter 12's accuracy, or its ROC AUC, as ``score``."""
    if "calibration_error" not in row and path.stem != "classify_files":
        return row
    name = "roc_auc" if row["cell"].get("dataset") == "Minesweeper" else "accuracy"
    return {name if key == "score" else key: value for key, value in row.items()}


def _parse(path: Path) -> tuple[list[Row], dict[int, str]]:
    """The results, and by line number the text of the lines that hold none."""
    header, *lines = path.read_text("utf-8-sig").splitlines() or [""]
    if "".join(header.split()) != HEADER:
        raise ValueError(
            f"cannot read {path} as a result file of format {FORMAT}: "
            f"it starts with {header[:40]!r}"
        )
    setups, rows, damaged = {}, [], {}
    for number, text in enumerate(lines, start=2):
        try:
            line = json.loads(text)
            if "config" in line:
                setups[line["setup"]] = line
            elif identity(row := setups[line["setup"]] | line):
                rows.append(row)
        except (ValueError, KeyError, TypeError):
            if text.strip():
                damaged[number] = text
    return rows, damaged


def identity(row: Row) -> str:
    """What makes two rows the same measurement."""
    return canonical([row[k] for k in ("method", "cell", "config", "device", "split")])


def add(path: Path, rows: list[Row], drop: Container[str] = ()) -> None:
    """Add rows to a file, after removing those whose identity is in ``drop``.

    A measurement that is still there is kept, and so is any damaged line. The file
    is replaced whole, so it is never left half written.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        saved, damaged = _parse(path) if path.exists() else ([], {})
        kept = [row for row in saved if identity(row) not in drop]
        merged = {(identity(r), r.get("fingerprint", "")): r for r in [*rows, *kept]}
        lines = _lines([merged[key] for key in sorted(merged)])
        partial = path.with_suffix(".partial")
        partial.write_text("\n".join([HEADER, *lines, *damaged.values(), ""]), "utf-8")
        partial.replace(path)


def append(path: Path, rows: list[Row]) -> None:
    """Add rows at the end of a file that ``add`` has made, however long it is."""
    with FileLock(path.with_suffix(".lock")), path.open("a", encoding="utf-8") as file:
        file.write("\n".join([*_lines(rows), ""]))


def _lines(rows: list[Row]) -> list[str]:
    """The rows' set-ups, once each, and then their results."""
    setups, results = {}, []
    for row in rows:
        setup = {key: row[key] for key in SETUP if key in row}
        name = hashlib.sha256(canonical(setup).encode()).hexdigest()[:8]
        setups[name] = {"setup": name, **setup}
        values = {k: v for k, v in row.items() if k not in setups[name]}
        results.append({"setup": name, **values})
    lines = [*setups.values(), *results]
    return [json.dumps(line, separators=(",", ":")) for line in lines]


def as_frame(rows: list[Row]) -> pd.DataFrame:
    """The columns: ``method``, the cell's keys, ``split``, the values, the set-up."""
    cell = dict.fromkeys(key for row in rows for key in row["cell"])
    frame = pd.DataFrame([row["cell"] | row for row in rows])
    named = ["method", *cell, "split", *SETUP, "cell", "setup"]
    values = [column for column in frame if column not in named]
    setup = [key for key in SETUP if key != "fingerprint" or key in frame]
    return frame.reindex(columns=["method", *cell, "split", *values, *setup])


def read_results(path: str | Path) -> pd.DataFrame:
    """Every row of a result file, whatever settings, device or release made it.

    The columns are those of :func:`results`. ``config`` tells the settings apart.
    """
    return as_frame(read(Path(path)))


def rounded(value: Any) -> Any:
    """A measurement as plain Python, with floats cut to six significant digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
