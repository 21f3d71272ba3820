"""The sweeps that test Theorems 1 and 2.

A split is the seed of one sampled graph. Every risk is averaged over the noise in
closed form. "Worst" is the maximum over signals whose ``f`` is one eigenfunction.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from support import theory
from support.runner.experiment import Case, Experiment
from support.runner.records import Row
from support.theory import CircleGraphon, Sample, estimated_risk, ridge_response
from support.theory.checks import Array

GRAPHONS = {"sawtooth": theory.SAWTOOTH, "parabola": theory.PARABOLA}
SIGMA = 0.5


def gcn_terms(graphon: CircleGraphon, sample: Sample, case: Row) -> Row:
    """Each term of Theorem 1 alone, from the whole spectrum."""
    a, vectors = np.linalg.eigh(sample.a_bar.toarray())
    bulk = np.abs(a) <= 1.1 * graphon.bulk_edge(len(a), sample.d)
    energy = (vectors.T @ graphon.signals(sample.latent, case["modes"])) ** 2 / len(a)
    kept = ridge_response(case["lambdas"])(a)
    return {
        "worst_bias": ((1 - kept) ** 2 @ energy).max(axis=1),
        "outlier_trace": kept**2 @ ~bulk,
        "bulk_trace": kept**2 @ bulk,
    }


def gcn_rates(graphon: CircleGraphon, sample: Sample, case: Row) -> Row:
    """The risk at lambda = factor * d^(-2/3), by quadrature, and its benchmark."""
    n, sigma, u = case["n"], case["sigma"], sample.latent
    lambdas = np.array(case["factors"]) * sample.d ** (-2 / 3)
    g, ridge = _candidates(graphon, u, lambdas.min()), ridge_response(lambdas)
    options = {"probes": 1 + 200_000 // n, "seed": case["rng"], "tol": 1e-3}
    risk = estimated_risk(sample.a_bar, g, ridge, sigma, **options).total

    # The benchmark is ridge regression whose features are the signals themselves.
    parts = (graphon.signals(v, case["modes"]) for v in np.array_split(u, 50))
    e, vectors = np.linalg.eigh(sum(part.T @ part for part in parts) / n)
    kept = e / (e + np.logspace(-7, 0, 141)[:, None])
    bias = np.max((e * (1 - kept) ** 2) @ vectors.T**2, axis=1)
    return {
        "worst_risk": risk.max(axis=1),
        "constant_signal": risk[:, 0].min(),
        "kernel_ridge": np.min(bias + sigma**2 * np.sum(kept**2, axis=1) / n),
    }


def gcnii_terms(graphon: CircleGraphon, sample: Sample, case: Row) -> Row:
    """Each half's worst bias and variance, at `scale` times Corollary 3's penalties.

    The feature takes one of `points` values, so the kernel needs no n by n matrix.
    """
    n, s, points, rng = case["n"], case["s"], case["points"], case["rng"]
    lambda_1 = case["scale"] * sample.d ** (-2 / 3)
    lambda_2 = case["scale"] * n ** (-s / (s + 1))
    kernel, x = theory.PeriodicKernel(s, case["terms"]), rng.integers(points, size=n)
    waves, value = kernel.signals(np.arange(points) / points), np.eye(points)
    at = sparse.csr_array(value)[x]
    a = sample.a_bar.toarray() if sample.alpha > 0.1 else sample.a_bar
    gram = waves @ waves.T / (n * lambda_2)  # G_2 = at @ gram @ at.T
    woodbury = np.linalg.solve(value + gram * at.sum(axis=0), gram)

    # Signals near each penalty, then probes whose covariances are G_1 and G_2.
    near = np.log(kernel.eigenvalues() / lambda_2)[:, None] - np.linspace(-0.7, 0.7, 5)
    blocks = [
        _candidates(graphon, sample.latent, lambda_1),
        at @ waves[:, np.unique(np.abs(near).argmin(axis=0))],
        a @ rng.choice([-1, 1], (n, 1 + 400_000 // n)) / np.sqrt(lambda_1),
        at @ (waves @ rng.choice([-1, 1], (len(near), 4))) / np.sqrt(n * lambda_2),
    ]
    z = np.hstack(blocks)
    sizes = np.linalg.norm(z, axis=0)

    def flat(product: Callable[[Array], Array]) -> LinearOperator:
        return LinearOperator((z.size,) * 2, lambda v: product(v.reshape(z.shape)))

    # Conjugate gradients find (I + G)^-1 z, with (I + G_2)^-1 as preconditioner.
    system = flat(lambda v: v + a @ (a @ v) / lambda_1 + at @ (gram @ (at.T @ v)))
    rough = flat(lambda v: v - at @ (woodbury @ (at.T @ v)))
    rho = cg(system, (z / sizes).ravel(), rtol=1e-4, M=rough)[0].reshape(n, -1) * sizes
    ends = np.cumsum([block.shape[1] for block in blocks])
    lost = np.split(np.mean(rho**2, axis=0), ends)
    kept = np.split(case["sigma"] ** 2 * np.mean(rho * (z - rho), axis=0), ends)
    return {
        "graph_bias": lost[0].max(),
        "feature_bias": lost[1].max(),
        "graph_variance": kept[2].mean(),
        "feature_variance": kept[3].mean(),
    }


def _candidates(graphon: CircleGraphon, u: Array, penalty: float) -> Array:
    """Bias peaks near omega^2 = lambda, so much weaker signals are never the worst."""
    return graphon.signals(u, 2 + int(np.sum(graphon.eigenvalues(201) ** 2 >= penalty)))


def _sweep(name: str, how: Callable, cells: list, seeds: int, fixed: Row) -> Experiment:
    """Measure one sampled graph for each graphon, cell and seed."""

    def row(cell: Row, seed: int) -> Row:
        graphon, rng = GRAPHONS[cell["graphon"]], np.random.default_rng([seed, 1])
        sample = graphon.sample(cell["n"], cell["d"] / cell["n"], seed)
        return how(graphon, sample, cell | {"rng": rng})

    def measure(case: Case, splits: list[int], device: str) -> list[Row]:
        return [row(case.cell | case.config, seed) for seed in splits]

    method = "GCNII" if how is gcnii_terms else "GCN"
    cases = [Case(method, {"graphon": g} | c, fixed) for g in GRAPHONS for c in cells]
    return Experiment(name, cases, measure, seeds)


def _grid(low: float, high: float, count: int) -> list[float]:
    """Log-spaced values, rounded so that they are the same on every machine."""
    return [float(f"{value:.3g}") for value in np.geomspace(low, high, count)]


SIZES = [
    *({"sweep": "dense", "n": n, "d": n} for n in (250, 500, 1000, 2000, 4000)),
    *({"sweep": "fixed n", "n": 10_000, "d": 25 * 2**i} for i in range(7)),
    *({"sweep": "growing", "n": d**3, "d": d} for d in (22, 32, 46, 68, 100)),
]
DEGREES = [{"n": 2000, "d": d} for d in (25, 50, 100, 200, 2000)]
SCALES = [{"s": 2, "n": 2000, "d": 2000, "scale": c} for c in _grid(0.03, 3, 5)]
REGIMES = [
    {"kappa": kappa, "s": s, "n": n, "d": round(top * (n / 100_000) ** kappa)}
    for kappa, top, sizes in [
        (1, 100_000, (500, 1000, 2000, 4000)),
        (0.9, 400, (6400, 16_000, 40_000, 100_000)),
        (0.5, 200, (6400, 16_000, 40_000, 100_000)),
    ]
    for s in (1.1, 4)
    for n in sizes
]
TERMS = {"lambdas": [*_grid(0.002, 0.02, 8), 1.0], "modes": 81}
RATES = {"factors": _grid(0.1, 10, 21), "sigma": SIGMA, "modes": 201}
KERNEL = {"sigma": SIGMA, "terms": 500, "points": 1024}
EXPERIMENTS = [
    _sweep("theorem_1_terms", gcn_terms, DEGREES, 5, TERMS),
    _sweep("theorem_1_rates", gcn_rates, SIZES, 3, RATES),
    _sweep("theorem_2_terms", gcnii_terms, SCALES, 3, KERNEL),
    _sweep("theorem_2_rates", gcnii_terms, REGIMES, 3, KERNEL | {"scale": 1}),
]
