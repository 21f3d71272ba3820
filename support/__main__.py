"""The command line: ``python -m support reproduce``."""

import argparse
import pkgutil
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from support import experiments
from support.experiments import find, run, summarize


def parse() -> dict[str, Any]:
    parser = argparse.ArgumentParser(prog="python -m support")
    command = parser.add_subparsers(required=True).add_parser(
        "reproduce",
        help="rerun one of the book's experiments",
        description="Rerun an experiment. An interrupted run resumes where it stopped.",
        epilog="Table 1 takes any of the book's models and datasets, and your own as "
        "FILE:NAME. For a function called model in mine.py, give --method mine:model.",
    )
    add = command.add_argument
    add("name", nargs="?", default="table1", help="the experiment (default: table1)")
    add("--method", nargs="+", help="these methods, such as GCN ANEPN")
    add("--dataset", nargs="+", help="these datasets, such as Cora")
    add("--rate", nargs="+", help="these label rates, such as 0.02; or all, or lowest")
    add("--splits", type=int, help="how many splits (default: as in the book)")
    add("--device", default="auto", help="cpu, cuda or auto (default)")
    add("--jobs", type=int, default=-1, help="processes (default: one a core)")
    add("--batch", type=int, help="splits trained together; lower it to save memory")
    add("--out", type=Path, default="results", help="folder (default: results)")
    add("--remake", action="store_true", help="replace rows that are already saved")
    return vars(parser.parse_args())


def main() -> None:
    options = parse()
    name, folder = options.pop("name"), options.pop("out")
    only = {key: options.pop(key) for key in ("dataset", "method", "rate")}
    try:
        only["rate"] = rates_from(only["rate"])
        if name == "table1":
            rows = table_1(folder, **only, **options)
        else:
            rows = run(find(name).only(**only), folder, **options)
    except (ValueError, OSError, MemoryError, ImportError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command, without --remake, to resume.")
    if len(means := report(name, rows)):  # Lists of values have no summary.
        print(means.to_string())
        print(f"Means over splits, with 95% intervals, on {rows['device'][0]}.")
    print(f"Rows: {folder / name}.jsonl")


def rates_from(words: list[str] | None) -> Any:
    if words in (None, ["all"]):
        return None
    return "lowest" if words == ["lowest"] else [float(word) for word in words or ()]


def objects_from(words: list[str]) -> list:
    """Names as they are, and for each ``FILE:NAME`` what that file calls so."""
    found: list = []
    for word in words:
        try:
            value = (
                pkgutil.resolve_name(word.replace(".py:", ":")) if ":" in word else word
            )
        except AttributeError as error:
            raise ValueError(error) from None
        found += value if isinstance(value, list | tuple) else [value]
    return found


def table_1(
    folder: Path,
    dataset: Any,
    method: Any,
    rate: Any,
    splits: int | None,
    **options: Any,
) -> pd.DataFrame:
    """The same call as chapter 10's."""
    from support.comparing.table_1 import GRAPHS, PUBLISHED, table1_rates

    graphs = objects_from(dataset or GRAPHS)
    return experiments.compare(
        objects_from(method or list(PUBLISHED)),
        graphs,
        rate=table1_rates(graphs, rate),
        splits=find("table1").splits if splits is None else splits,
        folder=folder,
        name="table1",
        forecast=not options["remake"],
        **options,
    )


def report(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Each measured number as ``mean ± margin``; for Table 1, the paper's beside it."""
    columns = {}
    measured = rows.loc[:, "split":].select_dtypes("number").columns[1:]
    for value in ["accuracy"] if name == "table1" else measured:
        summary = summarize(rows, value)
        mean = summary["mean"].map("{:.4g}".format, na_action="ignore")
        margin = summary["margin"].map(" ± {:.3g}".format, na_action="ignore")
        columns[value] = mean.astype("string") + margin.astype("string").fillna("")
    if name == "table1" and "graph" not in rows:
        from support.comparing.table_1 import published

        columns["paper"] = published().reindex(summary.index).astype("string")
    return pd.DataFrame(columns).fillna("")


if __name__ == "__main__":
    main()
