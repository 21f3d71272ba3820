"""Why each node got its class."""

import numpy as np

from support.classifying.kernels import BLOCK
from support.classifying.labels import Labelled
from support.classifying.method import Fit
from support.classifying.model import Model
from support.classifying.posterior import EXACT, covariance


def explain(
    model: Model, labels: np.ndarray, fit: Fit
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Each node's runner-up, the parts of its log odds, and its nearest label."""
    first, second = np.argsort(-fit.probabilities, axis=1, kind="stable")[:, :2].T
    nodes = np.arange(len(labels))
    parts = {
        name: fit.sharpness * (scores[nodes, first] - scores[nodes, second])
        for name, scores in fit.parts.items()
    }
    parts["shares"] = fit.log_odds[first] - fit.log_odds[second]

    given = Labelled.of(labels, model.views.ranking).nodes[: 8 * EXACT]
    nearest = []
    for block in np.array_split(nodes, 1 + len(nodes) // BLOCK):
        alike = covariance(model.kernels, fit.weights.shares, block, given)
        alike[first[block, None] != labels[given]] = -np.inf
        nearest.append(given[alike.argmax(axis=1)])
    return second, parts, np.concatenate(nearest)
