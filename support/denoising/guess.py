"""Predictions that leave each node's own value out, and how to blend them.

Throughout, ``weight`` is each value's precision: 1 on average, and 0 with no value.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize

BLOCK = 8192  # Nodes at a time, so that the arrays in between stay in the cache.


def blocks(n: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, n, BLOCK)]


class Guess(NamedTuple):
    """Each node's prediction, and the share it would leave to a value of weight 1."""

    mean: np.ndarray
    doubt: np.ndarray


def stack(
    guesses: Sequence[Guess], y: np.ndarray, weight: np.ndarray
) -> tuple[Guess, np.ndarray]:
    """The average of the guesses that predicts y best, and the share of each."""
    misses = np.array([(y - guess.mean) * weight**0.5 for guess in guesses])
    gram = misses @ misses.T
    least = gram.diagonal().min() + 1e-12 * gram.trace() + 1e-100
    gram = gram / least + 1e-4 * np.eye(len(gram))  # Guesses may be all but equal.
    # Scaled to sum to 1, this solution minimises sᵀ gram s over the simplex.
    system = np.vstack([linalg.cholesky(gram), np.ones(len(gram))])
    shares = optimize.nnls(system, np.eye(len(system))[-1])[0]
    shares /= shares.sum()
    used = np.flatnonzero(shares).tolist()
    means, doubts = np.stack([guesses[j] for j in used], axis=1)
    # At each node, a guess counts for more if it is better informed than usual.
    informed = 1 + 1e-9 - doubts
    informed /= informed[:, weight > 0].mean(axis=1, keepdims=True)
    mean = np.average(means, axis=0, weights=shares[used, None] * informed)
    return Guess(mean, shares[used] @ doubts), shares
