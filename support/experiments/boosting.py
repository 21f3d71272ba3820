"""A rival of ``classify``: boosted trees on features and their neighbours' means."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import chi2

from support.graph import Graph, random_walk
from support.models.base import Classifier, Splits, Trained


@dataclass(kw_only=True)
class Boosting(Classifier):
    """Of more than ``columns`` features, it keeps those with the largest χ² score."""

    columns: int = 100
    rounds: int = 60
    leaf: int = 5

    def _train(self, graph: Graph, splits: Splits) -> Trained:
        each = [self._probabilities_from(graph, labels) for labels in splits.labels]
        return Trained(torch.from_numpy(np.stack(each)))

    def _probabilities_from(self, graph: Graph, labels: np.ndarray) -> np.ndarray:
        x, known = sparse.csr_array(graph.features), np.flatnonzero(labels >= 0)
        if x.shape[1] > self.columns:
            with np.errstate(invalid="ignore"):
                score = np.nan_to_num(chi2(abs(x[known]), labels[known])[0])
            x = x[:, np.argsort(-score, kind="stable")[: self.columns]]
        means, degrees = random_walk(graph.adjacency) @ x, graph.adjacency.sum(axis=1)
        table = np.column_stack([x.toarray(), means.toarray(), degrees])
        trees = HistGradientBoostingClassifier(
            max_iter=self.rounds,
            min_samples_leaf=self.leaf,
            l2_regularization=1,
            max_bins=63,
            early_stopping=False,
            random_state=0,
        )
        return trees.fit(table[known], labels[known]).predict_proba(table)
