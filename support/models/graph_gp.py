"""One Gaussian process, whose kernels and trends are weighed by the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import torch

from support.checks import require_at_least, require_one_of
from support.classifying import method
from support.classifying.model import PARTS
from support.classifying.settings import Settings
from support.graph import Graph
from support.models.base import Classifier, Splits, Trained


@dataclass(kw_only=True)
class GraphGP(Classifier):
    """The method of :func:`support.classify`, as a model. It has nothing to tune.

    Features are optional and should be in comparable units. The fit runs on the CPU
    and is deterministic, so ``seed`` and ``device`` change nothing. Afterwards
    ``history_["weights"]`` holds each part's share in the scores, and
    ``history_["accuracy"]`` the expected accuracy with its 95% interval.

    Parameters
    ----------
    views : sequence of str
        For ablations: which parts to use, of ``"own"``, ``"neighbours"``, ``"near"``,
        ``"far"``, ``"opposed"``, ``"links"``, ``"degree"``, ``"adjacency"``,
        ``"words"``, ``"diffusion"``, ``"repulsion"`` and ``"forest"``.
    rounds : int
        For ablations: rounds of self-training.
    settings : dict
        For ablations: other values for the constants that chapter 12 lists.

    Examples
    --------
    >>> from support.datasets import toy_graph
    >>> from support.splits import accuracy, sample_labels
    >>> data = toy_graph()
    >>> labels = sample_labels(data.y, seed=0, per_class=5)
    >>> accuracy(GraphGP().fit(data, labels).predict(), data.y, labels) > 75
    True
    """

    views: Sequence[str] = PARTS
    rounds: int = Settings.rounds
    settings: Mapping[str, Any] = field(default_factory=dict)

    needs_features: ClassVar[bool] = False

    def __post_init__(self) -> None:
        require_at_least(0, rounds=self.rounds)
        for view in self.views:
            require_one_of(PARTS, views=view)
        for name in self.settings:
            require_one_of(tuple(vars(Settings())), settings=name)

    def _bytes_per_split(self, graph: Graph, n_classes: int) -> float:
        return 16 * graph.n_nodes * n_classes

    def _train(self, graph: Graph, splits: Splits) -> Trained:
        settings = Settings(**{"rounds": self.rounds, **self.settings})
        most = splits.labels[(splits.labels >= 0).sum(axis=1).argmax()]
        model = method.prepare(graph, most, self.views, settings)
        probabilities, histories = [], []
        for labels in splits.labels:
            fit = method.fit(model, labels)
            probabilities.append(fit.probabilities)
            accuracy = fit.accuracy(labels < 0)
            histories.append({"weights": fit.importance(), "accuracy": accuracy})
        return Trained(torch.from_numpy(np.stack(probabilities)), histories)
