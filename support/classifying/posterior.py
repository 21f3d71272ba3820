"""Condition the process on the labels: exactly, or for many by conjugate gradients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from support.classifying.evidence import LEVEL, Weights
from support.classifying.kernels import BLOCK, Kernel
from support.classifying.labels import Labelled
from support.spectral import inverse_root

EXACT = 1024  # Beyond so many labels, dense kernels are approximated through these.
TESTS = 1024  # And at most so many are held out, to judge the scores.


@dataclass(frozen=True)
class Posterior:
    """What each kernel, and the level, add to the trends' scores at every node.

    ``misses`` are the errors of the whole score on the labels in places ``tested``,
    each made without that label.
    """

    parts: dict[str, np.ndarray]
    level: np.ndarray
    tested: np.ndarray
    misses: np.ndarray


def covariance(
    kernels: dict[str, Kernel],
    shares: dict[str, float],
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """Σ share × kernel, between two lists of nodes."""
    total = np.zeros((len(rows), len(columns)), dtype=np.float32)
    for name, kernel in kernels.items():
        total += shares[name] * kernel.between(rows, columns)
    return total


def condition(
    kernels: dict[str, Kernel],
    weights: Weights,
    labelled: Labelled,
    seen: np.ndarray,
    hidden: np.ndarray,
    pool: np.ndarray,
) -> Posterior:
    """``seen`` and ``hidden`` are the targets less those versions of the trends."""
    if len(labelled.nodes) <= EXACT:
        return _exact(kernels, weights, labelled, seen, hidden, pool)
    return _approximate(kernels, weights, labelled, seen, hidden)


def _exact(
    kernels: dict[str, Kernel],
    weights: Weights,
    labelled: Labelled,
    seen: np.ndarray,
    hidden: np.ndarray,
    pool: np.ndarray,
) -> Posterior:
    nodes, noise = labelled.nodes, np.diag(weights.noise * labelled.noise)
    inverse = np.linalg.inv(
        covariance(kernels, weights.shares, nodes, nodes) + noise + LEVEL
    )
    dual = inverse @ seen
    # Leaving a label out needs no second fit. It also lowers the label's class at
    # every node, so that drop is added back.
    typical = covariance(kernels, weights.shares, pool, nodes).mean(axis=0, dtype=float)
    misses = (
        inverse
        @ hidden
        * ((1 - (typical + LEVEL) @ inverse) / inverse.diagonal())[:, None]
    )
    parts = _parts(kernels, weights, nodes, dual)
    return Posterior(parts, LEVEL * dual.sum(axis=0), np.arange(len(nodes)), misses)


def _approximate(
    kernels: dict[str, Kernel],
    weights: Weights,
    labelled: Labelled,
    seen: np.ndarray,
    hidden: np.ndarray,
) -> Posterior:
    """The dense kernels' sum becomes ΦΦᵀ (Nyström), and the sparse ones stay exact."""
    dense = {name: k for name, k in kernels.items() if not k.is_sparse}
    exact = {name: k for name, k in kernels.items() if k.is_sparse}
    nodes, centres = labelled.nodes, labelled.nodes[:EXACT]
    root = inverse_root(covariance(dense, weights.shares, centres, centres))
    blocks = np.array_split(nodes, 1 + len(nodes) // BLOCK)
    phi = np.vstack(
        [covariance(dense, weights.shares, b, centres) @ root for b in blocks]
    )
    phi = np.pad(phi, [(0, 0), (0, 1)], constant_values=LEVEL**0.5)
    rows = [
        (weights.shares[name] * k.scale, k.points[nodes]) for name, k in exact.items()
    ]

    def by_sparse(dual: np.ndarray) -> np.ndarray:
        return sum((share * (r @ (r.T @ dual)) for share, r in rows), 0 * dual)

    noise = weights.noise * labelled.noise
    solve = _solver(phi, by_sparse, noise, sum(share for share, _ in rows))
    dual = solve(seen, np.ones(len(nodes), dtype=bool))

    tested = np.random.default_rng(0).permutation(len(nodes))[
        : min(TESTS, len(nodes) // 4)
    ]
    without = solve(hidden, ~np.isin(np.arange(len(nodes)), tested))
    fitted = phi[tested] @ (phi.T @ without) + by_sparse(without)[tested]

    loadings = phi.T @ dual
    parts = _parts(dense, weights, centres, root @ loadings[:-1])
    parts |= _parts(exact, weights, nodes, dual)
    return Posterior(parts, LEVEL**0.5 * loadings[-1], tested, hidden[tested] - fitted)


def _solver(
    phi: np.ndarray, by_sparse: Callable, noise: np.ndarray, sparse_diagonal: float
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function that solves (ΦΦᵀ + sparse + noise) α = r among the labels ``shown``.

    Woodbury's identity inverts all but the sparse part, and so preconditions it.
    """
    phi = phi.astype(float)

    def solve(residual: np.ndarray, shown: np.ndarray) -> np.ndarray:
        shape, mask = residual.shape, shown[:, None]
        precision = mask / (noise[:, None] + sparse_diagonal)
        core = np.linalg.inv(np.eye(phi.shape[1]) + phi.T @ (precision * phi))

        def multiply(dual: np.ndarray) -> np.ndarray:
            return mask * (
                phi @ (phi.T @ dual) + by_sparse(dual) + noise[:, None] * dual
            )

        def precondition(r: np.ndarray) -> np.ndarray:
            return precision * (r - phi @ (core @ (phi.T @ (precision * r))))

        system, guide = (_on_flat(f, shape) for f in (multiply, precondition))
        found = cg(system, (mask * residual).ravel(), M=guide, rtol=1e-3, maxiter=200)
        return found[0].reshape(shape)

    return solve


def _on_flat(function: Callable, shape: tuple[int, ...]) -> LinearOperator:
    size = int(np.prod(shape))
    return LinearOperator(
        (size, size), lambda x: function(x.reshape(shape)).ravel(), dtype=float
    )


def _parts(
    kernels: dict[str, Kernel], weights: Weights, nodes: np.ndarray, dual: np.ndarray
) -> dict[str, np.ndarray]:
    return {
        name: kernel.times(nodes, (weights.shares[name] * dual).astype(np.float32))
        for name, kernel in kernels.items()
    }
