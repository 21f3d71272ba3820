"""The baselines against PyTorch Geometric, scikit-learn and dense algebra."""

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import log_softmax
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import make_blobs
from torch.nn.functional import normalize
from torch_geometric.nn import GCN2Conv, GCNConv

from support.graph import Graph, normalized, with_loops
from support.models import GCN, GCNII, M3S, ALaGCN, engine
from support.models.engine import Dropout, DroppedInput, Operator, Randomness
from support.models.gcnii import gcnii_layer
from support.models.m3s import self_checked
from tests.benchmark import peers

CPU = torch.device("cpu")


def assign(parameter, value):
    parameter.data = value.detach().reshape(parameter.shape).clone()


def assert_same_probabilities(fit, logits):
    expected = logits.softmax(dim=1).detach()
    assert expected.max() - expected.min() > 0.05
    np.testing.assert_allclose(fit.predict_proba(), expected, atol=2e-4)


@pytest.mark.parametrize("layers", [1, 2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_gcn_trains_as_gcnconv_does_on_the_whole_graph(
    toy, toy_labels, layers, weighted
):
    data = toy.clone()
    if weighted:
        data.edge_weight = 1.0 + data.edge_index.sum(dim=0) % 5
    random, widths = Randomness([3], CPU), [150, *[16] * (layers - 1), 3]
    convs = torch.nn.ModuleList()
    for i, o in zip(widths, widths[1:], strict=False):
        convs.append(GCNConv(i, o, bias=False))
        assign(convs[-1].lin.weight, random.weights(i, o, (6 / (i + o)) ** 0.5).mT)

    def logits():
        h = normalize(data.x, p=1)
        for conv in convs:
            h = conv(h.relu(), data.edge_index, data.edge_weight)
        return h

    optimizer = torch.optim.Adam(convs.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(30):
        peers.train(optimizer, logits(), toy_labels)
    model = GCN(
        layers=layers, dropout=0, input_dropout=0, epochs=30, seed=3, device="cpu"
    )
    assert_same_probabilities(model.fit(data, toy_labels), logits())


def test_gcnii_layer_is_gcn2conv(toy):
    generator = torch.Generator().manual_seed(0)
    h, h0 = torch.randn(2, 1, toy.num_nodes, 8, generator=generator)
    conv = GCN2Conv(8, alpha=0.2, theta=0.5, layer=3)
    a_hat = Operator(normalized(with_loops(Graph.from_pyg(toy).adjacency)), CPU)
    ours = gcnii_layer(a_hat, h, h0, conv.weight1.T, 0.2, np.log(1 + 0.5 / 3))
    torch.testing.assert_close(ours[0], conv(h[0], h0[0], toy.edge_index))


def test_gcnii_trains_as_the_plain_version(toy, toy_labels):
    plain, random = peers.PlainGCNII(toy, 3, layers=3, dropout=0), Randomness([0], CPU)
    for end in plain.ends:
        weight, bias = random.linear(end.in_features, end.out_features)
        assign(end.weight, weight.mT), assign(end.bias, bias)
    for conv in plain.convs:
        assign(conv.weight1, random.weights(64, 64, 1 / 8).mT)
    optimizer = plain.optimizer()
    for _ in range(15):
        peers.train(optimizer, plain(), toy_labels)
    model = GCNII(layers=3, dropout=0, epochs=15, device="cpu")
    assert_same_probabilities(model.fit(toy, toy_labels), plain())


def test_alagcn_trains_as_the_plain_version(toy, toy_labels):
    plain, random = peers.PlainALaGCN(toy, 3, layers=4, dropout=0), Randomness([0], CPU)
    assign(plain.conv.lin.weight, random.weights(150, 16, 0.25).mT)
    assign(plain.conv.bias, random.weights(1, 16, 0.25))
    weight, bias = random.linear(16, 3)
    assign(plain.head.weight, weight.mT), assign(plain.head.bias, bias)
    optimizer = torch.optim.AdamW(plain.parameters(), 0.01, weight_decay=5e-6)
    for _ in range(12):
        peers.train(optimizer, plain(), toy_labels)
    model = ALaGCN(layers=4, dropout=0, epochs=12, device="cpu")
    assert_same_probabilities(model.fit(toy, toy_labels), plain())


def test_dropout_is_unbiased_and_uncorrelated():
    drop = Dropout(0.6, (100, 3), Randomness([0, 1], CPU))
    masks = torch.stack([drop(torch.ones(2, 100, 3)) for _ in range(400)]).flatten(2)
    assert masks.unique().tolist() == pytest.approx([0, 2.5])
    assert masks.mean() == pytest.approx(1, abs=0.02)
    for a, b in [
        (masks[1:], masks[:-1]),
        (masks[:, 0], masks[:, 1]),
        (masks[..., 1:], masks[..., :-1]),
    ]:
        assert abs(np.corrcoef(a.flatten(), b.flatten())[0, 1]) < 0.02


def test_dropped_input_has_the_gradient_of_its_own_mask():
    blocks = [
        sparse.random_array((rows, 9), density=0.5, format="csr", rng=rows)
        for rows in (4, 7)
    ]
    x = DroppedInput(Operator.blocks(blocks, CPU), 0.5, Randomness([0, 1], CPU))
    masks = set()
    for _ in range(20):  # Past the eight epochs that are drawn together.
        identity = torch.eye(9).repeat(2, 1, 1).requires_grad_()
        dropped = x @ identity
        masks.add(dropped.detach().numpy().tobytes())
        for seen, block in zip(dropped.detach().numpy(), blocks, strict=True):
            seen, full = seen[: block.shape[0]], block.toarray()
            assert 0 < np.count_nonzero(seen) < block.nnz
            np.testing.assert_allclose(seen[seen > 0], 2 * full[seen > 0], rtol=1e-6)
        upstream = torch.arange(dropped.numel()).view_as(dropped).float()
        dropped.backward(upstream)
        torch.testing.assert_close(identity.grad, dropped.detach().mT @ upstream)
    assert len(masks) == 20


def test_kmeans_finds_scikit_learns_clusters_from_the_same_seeds(monkeypatch):
    monkeypatch.setattr(engine.clustering, "BLOCK", 700)
    points, _ = make_blobs(3000, 6, centers=25, cluster_std=3, random_state=0)
    both = torch.tensor(np.stack([points, 50 + points[::-1]]), dtype=torch.float32)
    found = engine.kmeans(both, 60, engine.Randomness([3, 4], both.device))
    for seed, split, clusters in zip([3, 4], both.double().numpy(), found, strict=True):
        state = np.random.default_rng(seed).integers(2**32)
        start, _ = kmeans_plusplus(split, 60, random_state=state, n_local_trials=1)
        expected = KMeans(60, init=start, max_iter=20).fit_predict(split)
        assert np.mean(clusters.numpy() == expected) > 0.99


def test_kmeans_with_fewer_distinct_points_than_centres():
    points = torch.eye(3).repeat(10, 1)[None]
    (found,) = engine.kmeans(points, 8, engine.Randomness([0], points.device))
    assert len(set(found[:3].tolist())) == 3 and found.equal(found[:3].repeat(10))


def test_m3s_selection_by_hand():
    labels, margins = np.array([0, 1, -1, -1, -1, -1]), np.array([9, -9, 1, 3, 2, -1])
    log_p = log_softmax(np.c_[margins, -margins], axis=1)
    z, clusters = np.c_[[0.0, 10, 7, 1, 2, 12]], np.array([0, 2, 0, 1, 1, 2])
    assert self_checked(log_p, z, clusters, labels, 1).tolist() == [0, 1, -1, 0, -1, 1]
    # Node 2 shares a cluster with class 0's label, but its own mean lies by class 1.
    assert self_checked(log_p, z, clusters, labels, 3).tolist() == [0, 1, -1, 0, 0, 1]
    full = np.array([0, 1, 1, 0, 0, 1])
    assert self_checked(log_p, z, clusters, full, 3).tolist() == full.tolist()


def test_m3s_adds_good_guesses_within_its_budget(toy, toy_labels):
    model = M3S(layers=2, stages=2, clusters=12, device="cpu")
    grown = model.fit(toy, toy_labels).history_["labels"]
    given, added = toy_labels >= 0, (grown >= 0) & (toy_labels < 0)
    assert (grown[given] == toy_labels[given]).all()
    budget = 3 * toy.num_nodes / (3 * (toy.num_edges / toy.num_nodes) ** 2)
    assert budget / 2 < np.bincount(grown[added]).max() <= budget + 1
    assert (grown[added] == toy.y.numpy()[added]).mean() > 0.9
