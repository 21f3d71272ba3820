"""Baselines without a neural network, each with one fixed setting."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from support.checks import require_at_least
from support.graph import Graph, Matrix, normalized, with_loops
from support.models.base import Classifier, Splits, Trained


def spread(
    a_hat: Matrix, start: np.ndarray, steps: int, alpha: float, *bounds: float
) -> np.ndarray:
    """Repeat H ← α Â H + (1 − α) H₀, clipping each step to the two ``bounds``."""
    h = start
    for _ in range(steps):
        h = (alpha * (a_hat @ h) + (1 - alpha) * start).clip(*bounds)
    return h


class _OneAtATime(Classifier):
    """A deterministic method that fits each split by itself, on the CPU."""

    @abstractmethod
    def _scores(self, a_hat: Matrix, x: Matrix, given: np.ndarray) -> np.ndarray:
        """Non-negative scores, from (n, C) one-hot labels with zeros where unknown."""

    def _train(self, graph: Graph, splits: Splits) -> Trained:
        a_hat = normalized(with_loops(graph.adjacency))
        x = normalize(graph.features) if self.needs_features else graph.features
        scores = (splits.labels[..., None] == range(splits.n_classes)).astype("f4")
        for split in scores:  # Where all scores are zero, the labels' counts decide.
            split[:] = self._scores(a_hat, x, split) + 1e-32 * split.sum(axis=0)
        return Trained(torch.from_numpy(scores / scores.sum(axis=2, keepdims=True)))


@dataclass(kw_only=True)
class SGC(_OneAtATime):
    r"""Logistic regression on :math:`\hat A^k X` (Wu et al. 2019).

    Rows of X are scaled to unit length. ``hops`` is k, and at 0 the graph is ignored.
    ``penalty`` is scikit-learn's 1 / C.
    """

    hops: int = 2
    penalty: float = 0.1

    def __post_init__(self) -> None:
        require_at_least(0, hops=self.hops)

    def _scores(self, a_hat: Matrix, x: Matrix, given: np.ndarray) -> np.ndarray:
        # Only the labelled rows and the logits are smoothed, never all n x F entries.
        known, classes = given.nonzero()
        rows = sparse.eye_array(len(given), format="csr", dtype=np.float32)[known]
        for _ in range(self.hops):
            rows = rows @ a_hat
        # Dividing the loss by the penalty is the same as multiplying the ridge term.
        weights = np.full(len(known), 1 / self.penalty)
        model = LogisticRegression(solver="lbfgs", max_iter=1000)
        model.fit(rows @ x, classes, weights)
        logits = x @ model.coef_.T
        for _ in range(self.hops):
            logits = a_hat @ logits
        logits = logits + model.intercept_
        if logits.shape[1] == 1:  # Two classes share one logit.
            logits = np.hstack([0 * logits, logits])
        return softmax(logits, axis=1).astype(np.float32)


@dataclass(kw_only=True)
class LabelPropagation(_OneAtATime):
    r"""Spread the labels along the edges (Zhou et al. 2004).

    Each step is :math:`H \leftarrow \alpha \hat A H + (1 - \alpha) Y`. A node that
    no label reaches gets each class's share of the labels as its probabilities, and
    is predicted to be in the commonest class, or in the first of several.
    """

    steps: int = 50
    alpha: float = 0.9

    needs_features: ClassVar[bool] = False

    def _scores(self, a_hat: Matrix, x: Matrix, given: np.ndarray) -> np.ndarray:
        return spread(a_hat, given, self.steps, self.alpha, 0, np.inf)


@dataclass(kw_only=True)
class CorrectAndSmooth(SGC):
    """Spread a features-only model's errors, then its answers (Huang et al. 2021).

    The model is an :class:`SGC`, and both spread as in :class:`LabelPropagation`.
    """

    hops: int = 0
    steps: int = 50
    alpha: float = 0.8

    def _scores(self, a_hat: Matrix, x: Matrix, given: np.ndarray) -> np.ndarray:
        base, known = super()._scores(a_hat, x, given), given.any(axis=1, keepdims=True)
        errors = known * (given - base)
        correction = spread(a_hat, errors, self.steps, self.alpha, -1, 1)
        # Each correction is scaled to the mean error's size, unless it is negligible.
        typical = float(abs(errors).sum() / known.sum())
        size = abs(correction).sum(axis=1, keepdims=True)
        np.divide(typical * correction, size, correction, where=size > typical / 1000)
        corrected = np.where(known, given, base + correction)
        return spread(a_hat, corrected, self.steps, self.alpha, 0, 1)
