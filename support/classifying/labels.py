"""The labelled nodes, as the targets of a regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from support.classifying.naming import shuffled

FOLDS = 5


@dataclass(frozen=True)
class Labelled:
    """The labelled ``nodes``, with the classes taking turns so that any start has all.

    ``targets`` is one-hot, less 1/C. ``weights`` has a row for each fold, zero where
    the fold hides a label, and a last row that hides none. In every row all classes
    weigh the same. A class's only label is never hidden: its ``fold`` is that last row.
    """

    nodes: np.ndarray
    classes: np.ndarray
    targets: np.ndarray
    fold: np.ndarray
    weights: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, ranking: np.ndarray) -> Self:
        """From one label a node: classes from 0 up, and -1 where unknown."""
        # Twins may have different labels, so sort by class before the shuffle too.
        nodes = _by_class(ranking[labels[ranking] >= 0], labels)
        nodes = _by_class(shuffled(nodes), labels)
        counts = np.bincount(labels[nodes])
        turn = np.arange(len(nodes)) - (counts.cumsum() - counts)[labels[nodes]]
        fold = np.where(counts[labels[nodes]] > 1, np.arange(len(nodes)) % FOLDS, FOLDS)
        in_turns = np.argsort(turn, kind="stable")
        nodes, fold = nodes[in_turns], fold[in_turns]

        classes = labels[nodes]
        one_hot = np.eye(len(counts), dtype=np.float32)[classes]
        shown = np.vstack([fold != np.arange(FOLDS)[:, None], fold >= 0])
        share = 1 / np.maximum(shown @ one_hot, 1)
        weights = shown * (share / share.mean(axis=1, keepdims=True))[:, classes]
        return cls(nodes, classes, one_hot - 1 / len(counts), fold, weights, counts)

    @property
    def noise(self) -> np.ndarray:
        """Each label's noise, in proportion: a class with more has noisier ones."""
        return self.weights[-1].mean() / self.weights[-1]


def _by_class(nodes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return nodes[np.argsort(labels[nodes], kind="stable")]
