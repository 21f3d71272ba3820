"""Hold measurements against a formula in which nothing is fitted, on a page."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatterSciNotation
from numpy.typing import ArrayLike


def against_formula(
    checks: dict[str, tuple[ArrayLike, ArrayLike, str, ArrayLike]],
) -> pd.DataFrame:
    """Judge each ``name: (measured, formula, the rival's name, its formula)``.

    A formula fits if every measurement is within a tenth of it.

    >>> against_formula({"area": ([1, 4], [1, 4], "side", [1, 2])}).iloc[0, 3]
    '1.00 to 2.00'
    """

    def judged(measured: ArrayLike, formula: ArrayLike) -> tuple[str, bool]:
        ratio = np.asarray(measured) / np.asarray(formula)
        fits = bool(np.all(np.abs(ratio - 1) <= 0.1))
        return f"{ratio.min():.2f} to {ratio.max():.2f}", fits

    rows = [(*judged(y, f), name, *judged(y, g)) for y, f, name, g in checks.values()]
    columns = ["÷ formula", "fits", "rival", "÷ rival", "rival fits"]
    return pd.DataFrame(rows, list(checks), columns)


def draw_levels(
    ax: Axes, name: str, x: ArrayLike, measured: ArrayLike, formula: ArrayLike
) -> None:
    """Plot measurements as markers and the formula as a line, on logarithmic axes."""
    marker = "os^D"[len(ax.lines) // 2 % 4]  # Shape as well as colour tells sets apart.
    (dots,) = ax.loglog(x, measured, marker, markersize=4, label=name)
    ax.plot(x, formula, color=dots.get_color(), linewidth=1)
    ax.tick_params(which="minor", labelbottom=False)
    ax.yaxis.set_minor_formatter(LogFormatterSciNotation(minor_thresholds=(1.9, 0)))
