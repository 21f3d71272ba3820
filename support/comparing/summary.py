"""Means over splits, with intervals and paired differences, from any rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

FLAGS = ("proportional", "public")
# Which graph and which labels a row used. Rows pair only if they agree on all of these.
SAME_TASK = ("dataset", "graph", "rate", "per_class", *FLAGS)


def summarize(
    rows: pd.DataFrame,
    value: str = "accuracy",
    by: Sequence[str] | None = None,
    against: str | None = None,
) -> pd.DataFrame:
    """Means over splits with 95% intervals, and paired differences.

    Parameters
    ----------
    rows : DataFrame
        From ``compare``, ``run``, ``results`` or ``recorded``, or several joined by
        ``pd.concat``.
    value : str
        The column to average.
    by : list of str, optional
        The columns that name a cell. By default, those to the left of ``split``,
        and any others that say which graph and labels were used.
    against : str, optional
        A method to subtract from each, on the splits that both have of the same graph
        and labels.

    Returns
    -------
    DataFrame
        By cell and method: ``mean``, ``margin`` (half of Student's interval) and
        ``splits``. With ``against``, also ``difference``, ``difference_margin``, and
        the number of ``pairs`` behind those two.

    Examples
    --------
    >>> rows = pd.DataFrame(
    ...     {"method": list("aabb"), "split": [0, 1, 0, 1], "accuracy": [6, 8, 7, 9]}
    ... )
    >>> summarize(rows, against="a").loc["b"].round(1).tolist()
    [8.0, 12.7, 2.0, 1.0, 0.0, 2.0]
    """
    if value not in rows:
        raise ValueError(f"the rows have no column {value!r}, only {list(rows)}")
    rows = with_plain_flags(rows)
    cell = cell_columns(rows) if by is None else [k for k in by if k != "method"]
    if (twice := rows.duplicated([*cell, "method", "split"])).any():
        raise ValueError(
            f"method {rows['method'][twice].iloc[0]!r} has a split twice in one cell "
            f"of {cell}; rename one run, or name the cell's columns in by="
        )

    def interval(values: Any) -> tuple[pd.Series, pd.Series, pd.Series]:
        keyed = rows[[*cell, "method"]].assign(_value=np.asarray(values, dtype=float))
        groups = keyed.groupby([*cell, "method"], sort=False, dropna=False)["_value"]
        count = groups.count()
        return groups.mean(), groups.sem() * stdtrit(count - 1, 0.975), count

    columns = dict(
        zip(("mean", "margin", "splits"), interval(rows[value]), strict=True)
    )
    if against is not None:
        base = rows[rows["method"] == against]
        if base.empty:
            raise ValueError(
                f"no method {against!r} in {list(rows['method'].unique())}"
            )
        key = [*dict.fromkeys([*cell, *_task_columns(rows)]), "split"]
        partners = rows[key].merge(base[[*key, value]], how="left")
        paired = interval(rows[value].to_numpy() - partners[value].to_numpy())
        columns["difference"], columns["difference_margin"], columns["pairs"] = paired
    return pd.DataFrame(columns)


def cell_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that name a cell. Joining rows can put some right of ``split``."""
    left = rows.columns[: rows.columns.get_loc("split")]
    used = [key for key in _task_columns(rows) if rows[key].notna().any()]
    return [key for key in dict.fromkeys([*left, *used]) if key != "method"]


def with_plain_flags(rows: pd.DataFrame) -> pd.DataFrame:
    """A flag that a row does not mention is off."""
    return rows.assign(
        **{flag: rows[flag].isin([True]) for flag in FLAGS if flag in rows}
    )


def _task_columns(rows: pd.DataFrame) -> list[str]:
    return [key for key in SAME_TASK if key in rows and "dataset" in rows]
