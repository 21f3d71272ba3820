"""``denoise`` on the eastern counties, where some values stand out or are broken."""

import numpy as np

from support.denoising import posterior
from support.experiments import maps
from support.experiments.denoising import FIRST_SEED, Draw
from support.graph import Graph
from support.runner.experiment import Case, Experiment
from support.runner.records import Row

TOP = 0.02  # This share of the nodes counts as the top, and has an outbreak.
BROKEN = 0.03
RISK = 1e-3


def draw(name: str, seed: int) -> Draw:
    rng = np.random.default_rng([seed, *name.encode()])
    edges, nodes = maps.eastern_counties()
    adjacency = maps.adjacency_of(edges, nodes)
    people = nodes["population"].to_numpy(float)
    if name == "outbreaks":
        truth = np.full(len(nodes), RISK)
        truth[rng.choice(len(nodes), int(TOP * len(nodes)), replace=False)] *= 3
        cases = rng.poisson(truth * people)
        noise = np.sqrt(cases.sum() / people.sum() / people)
        return Draw(adjacency, truth, cases / people, noise)
    income, migration = nodes[["income", "migration"]].to_numpy(float).T
    truth, error = {
        "population ± 20%": (people, 0.2 * people),
        "population ± 1%": (people, 0.01 * people),
        "income ± 15,000": (income, 15_000),
        "income ± 5,000": (income, 5_000),
        "migration ± its spread": (migration, migration.std()),
    }[name]
    noise = np.full(len(nodes), error, float)
    return Draw(adjacency, truth, rng.normal(truth, noise), noise)


def _tails(case: Case, splits: list[int], device: str) -> list[Row]:
    return [_tails_once(draw(case.cell["signal"], FIRST_SEED + s)) for s in splits]


def _tails_once(drawn: Draw) -> Row:
    adjacency, truth, y, noise, _ = drawn
    graph, top = Graph(adjacency, np.zeros((len(y), 0))), truth.argsort()
    top = top[-int(TOP * len(y)) :]
    row = {"raw": np.mean((y - truth) ** 2)}
    for name, given in {"": None, "given_": noise}.items():
        fit = posterior(graph, y, noise=given)
        covered = abs(fit.estimate - truth) < 1.96 * fit.std
        row[f"{name}error"] = np.mean((fit.estimate - truth) ** 2)
        row[f"{name}cover"] = covered.mean()
        row[f"{name}top_cover"] = covered[top].mean()
        if truth.min() > 0:
            row[f"{name}total"] = fit.estimate.sum() / truth.sum()
            row[f"{name}typical"] = np.median(fit.estimate / truth)
    return row


def _codes(case: Case, splits: list[int], device: str) -> list[Row]:
    return [_codes_once(case.cell["code"], FIRST_SEED + split) for split in splits]


def _codes_once(code: float, seed: int) -> Row:
    """The sound nodes' error, with the broken values left in and with them removed."""
    adjacency, truth, y, noise, _ = draw("income ± 5,000", seed)
    graph = Graph(adjacency, np.zeros((len(y), 0)))
    broken, row = np.random.default_rng(seed).random(len(y)) < BROKEN, {}
    for name, given in {"": None, "given_": noise}.items():
        for column, value in {"error": code, "removed": np.nan}.items():
            fit = posterior(graph, np.where(broken, value, y), noise=given)
            row[name + column] = np.mean((fit.estimate - truth)[~broken] ** 2)
    return row


SIGNALS = ["outbreaks", "population ± 20%", "population ± 1%", "income ± 15,000"]
SIGNALS += ["income ± 5,000", "migration ± its spread"]
CODES = [0, -9999, 999_999, -666_666_666, 3.4e38]

EXPERIMENTS = [
    Experiment(
        "denoise_tails", [Case("denoise", {"signal": s}) for s in SIGNALS], _tails, 20
    ),
    Experiment(
        "denoise_codes", [Case("denoise", {"code": c}) for c in CODES], _codes, 5
    ),
]
