"""``denoise`` with each of its settings taken away in turn, on development draws."""

from functools import partial

import numpy as np
from scipy import sparse

from support.denoising import posterior
from support.denoising.settings import Settings
from support.experiments import denoising, standing_out
from support.graph import Graph
from support.runner.experiment import Case, Experiment
from support.runner.records import Row

FIRST_SEED = 1000
NEUTRAL = {
    "freedom": 1.0,
    "least_degree": 0.0,
    "opposition": 1e9,
    "tail_start": 1.0,
    "scale_fee": 0.0,
    "caution": 0.0,
    "kept_prior": 1.0,
    "smoother_fee": 0.0,
}
_CELLS: dict[str, Row] = {
    "small map": {"map": "KY", "signal": "each", "noise": 1.0},
    "small map, precise": {"map": "OH", "signal": "each", "noise": 0.5},
    "survey": {"map": "Georgia", "signal": "poverty_pct", "noise": "survey"},
    "counties, precise": {"map": "US", "signal": "margin", "noise": 0.1},
    "sawtooth": {"signal": "sawtooth", "d": 100, "noise": 0.5},
    "sparse blocks": {"signal": "two blocks", "d": 4, "noise": 0.1},
    "opposed blocks": {"signal": "opposed", "d": 8, "noise": 0.1},
    "wave": {"signal": "wave", "noise": 1.0},
    "constant": {"signal": "constant", "noise": 1.0},
    "checkerboard": {"signal": "checkerboard", "noise": 1.0},
}
PROBLEMS = {name: partial(denoising.draw, cell) for name, cell in _CELLS.items()} | {
    name: partial(standing_out.draw, name) for name in ("outbreaks", "income ± 15,000")
}


def _with_pairs(seed: int) -> denoising.Draw:
    """The sawtooth, with 200 of its nodes cut off in pairs."""
    drawn = denoising.draw(_CELLS["sawtooth"], seed)
    pairs = sparse.kron(sparse.eye_array(100), [[0, 1], [1, 0]])
    adjacency = sparse.block_diag([pairs, drawn.adjacency[200:, 200:]], "csr")
    return drawn._replace(adjacency=sparse.csr_array(adjacency))


PROBLEMS["tiny components"] = partial(_with_pairs)


def _measure(case: Case, splits: list[int], device: str) -> list[Row]:
    return [_measure_one(case, split) for split in splits]


def _measure_one(case: Case, split: int) -> Row:
    adjacency, truth, y, noise, _ = PROBLEMS[case.cell["problem"]](FIRST_SEED + split)
    graph, top = Graph(adjacency, np.zeros((len(y), 0))), np.quantile(truth, 0.98)
    blind, given = (
        posterior(graph, y, noise=told, settings=Settings(**case.config))
        for told in (None, noise)
    )
    covered = abs(given.estimate - truth) < 1.96 * given.std
    return {
        "error": np.mean((blind.estimate - truth) ** 2),
        "given_error": np.mean((given.estimate - truth) ** 2),
        "given_top_cover": covered[truth >= top].mean(),
    }


_CHANGES: dict[str, Row] = {"nothing": {}}
_CHANGES |= {name: {name: value} for name, value in NEUTRAL.items()}
_CASES = [
    Case("denoise", {"without": name, "problem": problem}, change)
    for name, change in _CHANGES.items()
    for problem in PROBLEMS
]
EXPERIMENTS = [Experiment("denoise_constants", _CASES, _measure, 4)]
