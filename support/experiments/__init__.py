"""The calls that compare methods, rerun the book's experiments, and read results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from support.comparing.paper_table import paper_table
from support.comparing.summary import summarize
from support.experiments.catalogue import find, recorded
from support.experiments.in_notebooks import (
    gpu_at_hand,
    rerun,
    saved_in,
    table1_command,
)
from support.runner.experiment import Case, Experiment, results
from support.runner.records import read_results
from support.runner.running import run

if TYPE_CHECKING:
    from support.comparing.comparison import compare

__all__ = [
    "compare",
    "summarize",
    "paper_table",
    "recorded",
    "read_results",
    "find",
    "run",
    "results",
    "Case",
    "Experiment",
    "rerun",
    "gpu_at_hand",
    "saved_in",
    "table1_command",
]


def __getattr__(name: str) -> Any:
    if name == "compare":  # It needs PyTorch, which the theory's chapters do not.
        return import_module("support.comparing.comparison").compare
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
