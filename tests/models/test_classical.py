"""The classical baselines, against dense algebra and PyTorch Geometric."""

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from torch_geometric.data import Data
from torch_geometric.nn import models as pyg
from torch_geometric.utils import dense_to_sparse

from support.graph import Graph, normalized, with_loops
from support.models import SGC, CorrectAndSmooth, LabelPropagation


@pytest.fixture(scope="module")
def a_hat(toy):
    return normalized(with_loops(Graph.from_pyg(toy).adjacency)).toarray()


@pytest.mark.parametrize("hops", [0, 2])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_sgc_is_logistic_regression_on_smoothed_features(
    toy, toy_labels, a_hat, hops, n_classes
):
    labels = np.where(toy_labels < n_classes, toy_labels, -1)
    x = np.linalg.matrix_power(a_hat, hops) @ normalize(toy.x.numpy())
    known = np.flatnonzero(labels >= 0).repeat(
        10
    )  # Ten copies divide the penalty by 10.
    reference = LogisticRegression().fit(x[known], labels[known])
    ours = SGC(hops=hops).fit(toy, labels).predict_proba()
    np.testing.assert_allclose(ours, reference.predict_proba(x), atol=2e-3)


def test_label_propagation_reaches_its_fixed_point(toy, toy_labels, a_hat):
    given = toy_labels[:, None] == np.arange(3)
    spread = np.linalg.solve(np.eye(len(a_hat)) - 0.9 * a_hat, given) + 1e-20
    ours = LabelPropagation(steps=200).fit(toy, toy_labels).predict_proba()
    np.testing.assert_allclose(
        ours, normalize(spread / spread.max(1)[:, None], "l1"), atol=1e-4
    )


def test_a_node_that_no_label_reaches_follows_the_shares_of_the_labels():
    data = Data(edge_index=torch.tensor([[0, 4], [3, 5]]), num_nodes=6)
    fit = LabelPropagation().fit(data, np.array([0, 1, 1, -1, -1, -1]))
    assert fit.predict().tolist() == [0, 1, 1, 0, 1, 1]
    np.testing.assert_allclose(fit.predict_proba()[4], [1 / 3, 2 / 3], rtol=1e-5)


@pytest.mark.parametrize("steps", [2, 50])
def test_correct_and_smooth_is_pygs(toy, toy_labels, a_hat, steps):
    base = torch.from_numpy(SGC(hops=0).fit(toy, toy_labels).predict_proba())
    known = torch.from_numpy(toy_labels >= 0)
    given = (toy.y[known], known, *dense_to_sparse(torch.from_numpy(a_hat)))
    post = pyg.CorrectAndSmooth(steps, 0.8, steps, 0.8)
    expected = normalize(post.smooth(post.correct(base, *given), *given), "l1")
    ours = CorrectAndSmooth(steps=steps).fit(toy, toy_labels).predict_proba()
    np.testing.assert_allclose(ours, expected, atol=1e-5)
