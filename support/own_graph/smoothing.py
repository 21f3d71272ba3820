"""``denoise``."""

from typing import Any

import numpy as np
import pandas as pd

from support.denoising import posterior
from support.own_graph.ids import refuse
from support.own_graph.inputs import Inputs
from support.own_graph.readings import has_repeats, pooled, refuse_formula_zeros


def denoise(
    graph: Any,
    values: Any,
    features: Any = None,
    *,
    noise: Any = None,
    max_noise: float = np.inf,
) -> pd.DataFrame:
    """Estimate the signal behind values with independent noise, at every node.

    Parameters
    ----------
    graph, features
        As for :func:`classify`.
    values : dict, Series or array
        Numbers. An unknown value is absent or NaN; -1 is a number like any other.
        A Series may repeat an id. Those are readings of one node, and with ten repeats
        or more in all, their pooled variance gives the noise.
    noise : float, dict, Series or array, optional
        The standard error of the values: one for all, or one for each value. 0 means
        exact. Without it no data can tell noise from signal that belongs to one node,
        and ``std`` allows for either. It is then infinite if all the values are equal.
    max_noise : float, optional
        An upper bound on the standard error, in place of ``noise``.

    Returns
    -------
    DataFrame
        By node id, ``estimate`` and its standard deviation ``std``. In ``attrs``,
        ``"noise"`` is the typical noise level and ``"parts"`` names what carries
        weight. ``"logarithmic"`` says whether skewed values were smoothed on such a
        scale. ``"wild"`` lists the nodes whose values lie far from their guesses:
        these are kept as they are, and have next to no say at other nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> wave = np.sin(np.arange(300) / 20)
    >>> noisy = wave + np.random.default_rng(0).normal(0, 0.5, 300)
    >>> result = denoise(nx.path_graph(300), noisy, noise=0.5)
    >>> print(np.mean((result["estimate"] - wave) ** 2) < 0.03)
    True
    """
    if np.ndim(max_noise) or not max_noise >= 0:
        raise ValueError("max_noise must be one number, at least 0; see also noise")
    if noise is not None and max_noise < np.inf:
        raise ValueError("give noise or max_noise, not both")
    if has_repeats(values):
        values, noise = pooled(values, noise)
    inputs = Inputs(graph, values, features, "values")
    if len(inputs.known) < 2:
        raise ValueError(f"denoise needs at least two values, got {len(inputs.known)}")
    y = inputs.numbers(inputs.known, "values")
    if noise is not None:
        inputs.refuse_two_orders(values, noise)
        noise = inputs.numbers(noise, "noise")
        bad = ~np.isnan(y) & ~(noise >= 0)
        refuse(inputs.ids[bad], "noise is missing or negative at nodes with a value")
        refuse_formula_zeros(y, noise, inputs.ids)
    fit = posterior(inputs.graph, y, noise=noise, max_noise=max_noise)
    result = inputs.answer(estimate=fit.estimate, std=fit.std)
    wild = inputs.ids[fit.wild].tolist()
    result.attrs.update(
        noise=fit.noise, parts=fit.parts, wild=wild, logarithmic=fit.logarithmic
    )
    return result
