"""Guesses by ridge regression on the graph's eigenvectors and on the features."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from support.denoising.guess import Guess, blocks, stack
from support.denoising.settings import Settings
from support.graph import inverse_power, scale_both_sides
from support.spectral import gaussian, inverse_root, leading_eigenpairs

# Columns, one row a node, and prior variances for their weights, one row a prior.
Family = tuple[np.ndarray, np.ndarray]
PENALTIES = np.logspace(-7, 3, 41)  # Relative to the largest eigenvalue of XᵀWX.
FINALISTS = 6  # The priors whose guesses are worked out node by node.


def eigenvectors(
    adjacency: sparse.csr_array,
    seen: np.ndarray,
    count: int,
    steps: int,
    least_degree: float,
) -> Family:
    """Eigenvectors of the random walk, with edge-shifted priors (a² − b²)₊."""
    n, degree = len(seen), adjacency.sum(axis=1)
    # A floor on the degrees keeps tiny components from taking all the eigenvalues.
    scale = inverse_power(degree.clip(least_degree * degree.mean()), 0.5)
    start = np.random.default_rng(0).standard_normal((n, min(count, n)), np.float32)
    a, vectors = leading_eigenpairs(scale_both_sides(adjacency, scale), start, steps)
    ranked = np.sort(a**2)[::-1]
    ranks = np.unique(np.minimum(2 ** np.arange(1, 8), min(n // 12 + 2, len(a) - 1)))
    # Only linked values can show that neighbours oppose each other.
    sides = [a > 0, a < 0, a != 0] if seen @ adjacency @ seen else [a > 0]
    priors = [(a**2 - edge).clip(0) * side for edge in ranked[ranks] for side in sides]
    # A very smooth signal asks for variances that fall steeply.
    fall = 2 * ranked[0] - ranked[ranks[:2].max()] - a**2 + 1e-6
    priors.append(priors[-len(sides)] / fall**3)
    return scale[:, None] * vectors, np.array(priors)


def features(linear: np.ndarray, landmarks: int) -> Family:
    """The features, and Nyström's columns for a Gaussian kernel as wide as they are."""
    tamed = np.arcsinh(linear / (linear.std() or 1)).astype(float)
    # Evenly spaced in an order that does not depend on the nodes' names.
    order = np.argsort(tamed @ np.random.default_rng(0).random(tamed.shape[1]))
    centres = tamed[order[:: len(order) // landmarks + 1]]
    width = tamed.var(axis=0).sum() ** 0.5 or 1
    root = inverse_root(gaussian(centres, centres, width))
    kernel = np.vstack(
        [gaussian(tamed[b], centres, width) @ root for b in blocks(len(tamed))]
    )
    priors = linalg.block_diag(np.ones(linear.shape[1]), np.ones(kernel.shape[1]))
    return np.hstack([linear, kernel], dtype=np.float32), priors


class Fit(NamedTuple):
    """A ridge regression in its own axes: the columns times ``basis`` are those."""

    score: float
    basis: np.ndarray
    inverse: np.ndarray  # 1 / (each axis's weighted square sum + the penalty).
    along: np.ndarray  # The weighted products of the axes with y.
    prior: np.ndarray  # As the penalty scales it.


class Ridge:
    """Regressions on one set of columns, with a free constant, under any prior."""

    def __init__(self, columns: np.ndarray, y: np.ndarray, weight: np.ndarray) -> None:
        self.n, self.y, self.weight = np.count_nonzero(weight), y, weight
        self.columns, self.parts = columns, blocks(len(y))
        self.centre = sum(weight[b] @ columns[b] for b in self.parts) / self.n
        centred = y - weight @ y / self.n
        self.squares = weight @ centred**2
        # XᵀWX and XᵀWy, both about their means.
        self.gram = np.zeros((columns.shape[1], columns.shape[1]))
        self.moment = np.zeros(columns.shape[1])
        for b in self.parts:
            root = weight[b] ** 0.5
            x = root[:, None] * (columns[b] - self.centre)
            self.gram += x.T @ x
            self.moment += root * centred[b] @ x

    def fit(self, prior: np.ndarray, freedom: float) -> Fit:
        """Choose the penalty by generalised cross-validation."""
        root = np.diag(np.sqrt(prior, dtype=float))[:, prior > 0]
        sizes, axes = np.linalg.eigh(root.T @ self.gram @ root)
        along = self.moment @ root @ axes
        penalties = PENALTIES * (sizes.max(initial=0) + 1e-20)
        inverse = 1 / (sizes + penalties[:, None])
        left = self.squares - inverse * (2 - inverse * sizes) @ along**2
        scores = (self.n - 1 - freedom * inverse @ sizes) / left.clip(1e-12) ** 0.5
        best = np.argmax(scores)
        return Fit(
            scores[best], root @ axes, inverse[best], along, prior / penalties[best]
        )

    def guess(self, fit: Fit) -> Guess:
        """Each node's prediction with its own value left out."""
        variance = np.full(len(self.y), 1 / self.n)
        fitted = np.full(len(self.y), self.weight @ self.y / self.n)
        for b in self.parts:
            x = (self.columns[b] - self.centre) @ fit.basis
            variance[b] += x**2 @ fit.inverse
            fitted[b] += x @ (fit.inverse * fit.along)
        free = (1 - self.weight * variance).clip(1e-9)
        mean = fitted - self.weight * variance / free * (self.y - fitted)
        return Guess(mean, variance / (variance + free))


def trends(
    families: dict[str, Family], y: np.ndarray, weight: np.ndarray, settings: Settings
) -> dict[tuple[str, ...], Guess]:
    """A guess from the mean, from each family, and from both, by the names used."""

    def alone(columns: np.ndarray, prior: np.ndarray) -> Guess:
        ridge = Ridge(columns, y, weight)
        return ridge.guess(ridge.fit(prior, settings.freedom))

    found: dict[tuple[str, ...], Guess] = {
        (): alone(np.zeros((len(y), 0)), np.zeros(0))
    }
    blended = []
    for name, family in families.items():
        found[name,], prior = _stacked(family, y, weight, settings)
        blended.append(prior)
    if len(families) == 2:
        columns = np.hstack([columns for columns, _ in families.values()])
        found[*families,] = alone(columns, np.concatenate(blended))
    return found


def _stacked(
    family: Family, y: np.ndarray, weight: np.ndarray, settings: Settings
) -> tuple[Guess, np.ndarray]:
    """The stack of a family's best guesses, and the same blend of their priors."""
    columns, priors = family
    ridge = Ridge(columns, y, weight)
    fits = [ridge.fit(prior, settings.freedom) for prior in priors]
    best = sorted(fits, key=lambda fit: -fit.score)[:FINALISTS]
    guess, shares = stack([ridge.guess(fit) for fit in best], y, weight)
    return guess, shares @ [fit.prior for fit in best]
