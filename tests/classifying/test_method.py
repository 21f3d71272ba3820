"""GraphGP's conduct on odd graphs, and wherever a simple method is right."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from support.classifying import posterior
from support.datasets import toy_graph
from support.experiments.beyond import calibration_error, reliability
from support.graph import Graph, compact, undirected
from support.models import SGC, GraphGP
from support.splits import accuracy, sample_labels

N = 600
NODES = np.arange(N)
TRUTH = NODES % 3


def edges(homophily, degree=8):
    data = toy_graph(N, degree=degree, homophily=homophily)
    return Graph.from_pyg(data).adjacency


def clouds(gap, width=20):
    """Gaussian features whose class means lie ``gap`` from the origin."""
    x = np.random.default_rng(0).standard_normal((N, width))
    x[np.arange(N), TRUTH % width] += gap
    return x


def make(adjacency, features=None):
    if isinstance(adjacency, nx.Graph):
        adjacency = nx.to_scipy_sparse_array(adjacency)
    if features is None:
        features = np.zeros((adjacency.shape[0], 0))
    return Graph(sparse.csr_array(adjacency, dtype=np.float32), compact(features))


def mean_accuracy(graph, per_class=3, truth=TRUTH, model=None):
    label_sets = [sample_labels(truth, s, per_class=per_class) for s in range(4)]
    fits = (model or GraphGP()).fit_many(graph, label_sets)
    pairs = zip(fits, label_sets, strict=True)
    return np.mean([accuracy(fit.predict(), truth, labels) for fit, labels in pairs])


def with_counts(counts, truth=TRUTH):
    labels = np.full(len(truth), -1)
    for label, count in enumerate(counts):
        labels[np.flatnonzero(truth == label)[:count]] = label
    return labels


@pytest.mark.parametrize(
    ("homophily", "features", "least"),
    [
        pytest.param(0.9, None, 95, id="no features"),
        pytest.param(0.9, clouds(0), 95, id="useless features"),
        pytest.param(0.9, np.ones((N, 4)), 95, id="constant features"),
        pytest.param(0.9, sparse.eye_array(N), 95, id="an indicator a node"),
        pytest.param(1 / 3, clouds(4), 95, id="useless edges"),
        pytest.param(0.0, clouds(4), 95, id="edges between classes"),
        pytest.param(1 / 3, clouds(8, 400) - 1000, 95, id="wide, dense and negative"),
        pytest.param(1 / 3, 1e30 * clouds(4), 95, id="huge values"),
        pytest.param(1 / 3, np.eye(3)[TRUTH], 99, id="one-hot"),
        pytest.param(1 / 3, TRUTH[:, None] + clouds(0, 1) / 6, 90, id="one column"),
    ],
)
def test_finds_the_signal_wherever_it_is(homophily, features, least):
    assert mean_accuracy(make(edges(homophily), features)) > least


def test_two_weak_sources_beat_either_alone():
    adjacency, x = edges(0.7, degree=5), clouds(1.2)
    alone = mean_accuracy(make(adjacency)), mean_accuracy(make(0 * adjacency, x))
    assert mean_accuracy(make(adjacency, x)) > max(alone) + 5


def test_neighbours_that_reliably_differ_are_read():
    data = toy_graph(N, 2, homophily=0.05, degree=10, on_topic=0.3)
    assert mean_accuracy(data, 5, data.y.numpy()) > 95


def test_self_training_pays_with_few_labels():
    graph = Graph.from_pyg(toy_graph(N))
    plain, helped = (GraphGP(views=["far"], rounds=r) for r in (0, 2))
    assert (
        mean_accuracy(graph, 2, model=helped) > mean_accuracy(graph, 2, model=plain) + 2
    )


def test_classes_that_differ_only_in_degree():
    graph = nx.expected_degree_graph(4 * 3**TRUTH, seed=0, selfloops=False)
    assert mean_accuracy(make(graph), per_class=5) > 80


@pytest.mark.parametrize("counts", [(1, 1, 1), (150, 2, 2), (150, 1, 1), (50, 50, 1)])
def test_any_numbers_of_labels(counts):
    labels = with_counts(counts)
    predicted = GraphGP().fit(make(edges(0.9), clouds(2)), labels).predict()
    assert accuracy(predicted, TRUTH, labels) > 90


def test_more_labels_than_the_limits():
    data = toy_graph(12_000, vocabulary=12, words=2)
    labels = sample_labels(data.y, 0, rate=0.8)
    ours, plain = (m.fit(data, labels).predict() for m in (GraphGP(), SGC()))
    assert (labels >= 0).sum() > posterior.EXACT
    assert accuracy(ours, data.y, labels) > accuracy(plain, data.y, labels)


@pytest.mark.parametrize("n", [4, 20, 400])
def test_a_path_is_cut_in_the_middle(n):
    labels = [0, *[-1] * (n - 2), 1]
    predicted = GraphGP().fit(make(nx.path_graph(n)), labels).predict()
    np.testing.assert_array_equal(predicted, np.arange(n) >= n / 2)


def test_weights_count_and_their_unit_does_not():
    pairs = np.random.default_rng(0).random((90, 90))
    truth = TRUTH[:90]
    weights = np.triu(pairs * (1 + 3 * (truth[:, None] == truth)), 1)
    labels = with_counts([2, 2, 2], truth)
    small, large = (
        GraphGP().fit(make(unit * (weights + weights.T)), labels)
        for unit in (1e-9, 1e9)
    )
    np.testing.assert_array_equal(small.predict(), truth)
    np.testing.assert_allclose(small.predict_proba(), large.predict_proba(), atol=0.01)


def test_isolated_nodes_use_their_features_or_stay_unsure():
    linked = sparse.diags_array(1.0 * (np.arange(N) < N - 60))
    adjacency, labels = linked @ edges(0.9) @ linked, with_counts([5, 5, 5])
    fit = GraphGP().fit(make(adjacency, clouds(4)), labels)
    assert np.mean(fit.predict()[-60:] == TRUTH[-60:]) > 0.9
    assert GraphGP().fit(make(adjacency), labels).predict_proba()[-60:].max() < 0.5


def test_a_hub_joined_to_every_node():
    hub = undirected(np.zeros(N, dtype=int), np.arange(N), N)
    assert mean_accuracy(make(edges(0.9).maximum(hub), clouds(1))) > 90


def test_wide_sparse_features_are_never_dense():
    x = sparse.random_array((N, 10**7), density=1e-6, rng=0)
    graph, labels = make(edges(0.9), x), with_counts([3, 3, 3])
    tracemalloc.start()
    predicted = GraphGP().fit(graph, labels).predict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8
    assert accuracy(predicted, TRUTH, labels) > 90


@pytest.mark.parametrize("on_topic", [0.0, 0.1, 0.3])
def test_confidence_tracks_accuracy(on_topic):
    data = toy_graph(1500, homophily=0.7, on_topic=on_topic)
    label_sets = [sample_labels(data.y, s, per_class=20) for s in range(4)]
    bins = 0
    for fit, labels in zip(
        GraphGP().fit_many(data, label_sets), label_sets, strict=True
    ):
        right = fit.predict() == data.y.numpy()
        bins += reliability(fit.predict_proba().max(1)[labels < 0], right[labels < 0])
    assert calibration_error(bins) < 0.07


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="views"):
        GraphGP(views=("faraway",))
    with pytest.raises(ValueError, match="settings"):
        GraphGP(settings={"softness": 1})
    with pytest.raises(ValueError, match="rounds"):
        GraphGP(rounds=-1)
    with pytest.raises(ValueError, match="none of the views"):
        GraphGP(views=("far",)).fit(make(edges(0.9)), with_counts([1, 1, 1]))


def test_cora_with_two_labels_a_class(real):
    data = real("Cora")
    assert mean_accuracy(data, 2, data.y.numpy()) > 68


def score(graph, truth, labels, features=None):
    predicted = GraphGP().fit(make(graph, features), labels).predict()
    return accuracy(predicted, truth, labels)


def a_share_of(truth, share):
    return np.where(np.random.default_rng(1).random(len(truth)) < share, truth, -1)


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("sizes", [(5, 6), (3, 12)])
@pytest.mark.parametrize("shape", [nx.complete_graph, nx.star_graph, nx.path_graph])
def test_a_node_follows_the_only_label_that_it_can_reach(shape, sizes, place):
    rng = np.random.default_rng(0)
    parts = [shape(size) for size in rng.integers(*sizes, size=200)]
    lengths = np.array([len(part) for part in parts])
    truth = np.repeat(rng.random(200) < 0.15, lengths).astype(int)
    given = np.isin(np.arange(len(truth)), lengths.cumsum() - lengths + place)
    assert score(nx.disjoint_union_all(parts), truth, np.where(given, truth, -1)) > 97


@pytest.mark.parametrize(("sides", "degree", "least"), [(2, 5, 97), (3, 16, 93)])
def test_the_sides_of_a_multipartite_graph(sides, degree, least):
    data = toy_graph(1200, sides, degree=degree, homophily=0)
    truth, adjacency = data.y.numpy(), Graph.from_pyg(data).adjacency
    assert score(adjacency, truth, a_share_of(truth, 0.3)) > least


def test_a_patchy_mesh_is_as_good_as_harmonic_propagation():
    grid, gaps = nx.grid_2d_graph(60, 60), []
    laplacian = nx.laplacian_matrix(grid).tocsr()
    for seed in range(5):
        patches = np.random.default_rng(seed).integers(4, size=(12, 12))
        truth = np.array([patches[i // 5, j // 5] for i, j in grid])
        labels = a_share_of(truth, 2 / 3)
        free, harmonic = labels < 0, labels.copy()
        pull = -laplacian[free][:, ~free] @ np.eye(4)[labels[~free]]
        inner = laplacian[free][:, free].toarray()
        harmonic[free] = np.linalg.solve(inner, pull).argmax(axis=1)
        gaps.append(score(grid, truth, labels) - accuracy(harmonic, truth, labels))
    assert np.mean(gaps) > -1


def test_thresholds_in_a_table_are_nearly_as_good_as_a_forest():
    x = np.random.default_rng(0).standard_normal((3000, 8))
    truth = ((x[:, 0] > 0.3) & (x[:, 1] < 0.5) | (x[:, 2] > 1)).astype(int)
    labels = a_share_of(truth, 0.3)
    trees = RandomForestClassifier(random_state=0).fit(
        x[labels >= 0], labels[labels >= 0]
    )
    found = score(nx.empty_graph(3000), truth, labels, x)
    assert found > accuracy(trees.predict(x), truth, labels) - 2


def test_communities_that_are_not_the_classes_do_not_hide_a_column():
    graph, gaps = nx.planted_partition_graph(4, 150, 0.06, 0.002, seed=0), []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        truth, x = rng.integers(2, size=600), rng.standard_normal((600, 4))
        x[:, 0] = (x[:, 0] + 3 * truth - 1.5) / 1.8
        labels = sample_labels(truth, seed, per_class=2)
        plain = LogisticRegression().fit(x[labels >= 0], labels[labels >= 0]).predict(x)
        gaps.append(score(graph, truth, labels, x) - accuracy(plain, truth, labels))
    assert np.mean(gaps) > -2


def test_one_weak_column_costs_little_with_one_label_a_class():
    data = toy_graph(N, 8, degree=12, homophily=0.9)
    truth, adjacency = data.y.numpy(), Graph.from_pyg(data).adjacency
    column = np.random.default_rng(0).standard_normal((N, 1)) + truth[:, None] / 4
    alone, both = (mean_accuracy(make(adjacency, x), 1, truth) for x in (None, column))
    assert both > alone - 8


@pytest.mark.parametrize("homophily", [0.2, 0.4])
def test_edges_that_say_little_cost_little(homophily):
    gaps = []
    for seed in range(5):
        data = toy_graph(N, homophily=homophily, degree=6, on_topic=0.3, seed=seed)
        alone = mean_accuracy(data, 10, model=GraphGP(views=["own"]))
        gaps.append(mean_accuracy(data, 10) - alone)
    assert np.mean(gaps) > -3


def test_with_unequal_classes_the_adjacency_does_not_pass_for_noise(real):
    data = real("Minesweeper")
    labels = sample_labels(data.y, 0, rate=0.3, proportional=True)
    mine = GraphGP().fit(data, labels).predict_proba()[labels < 0, 1]
    assert roc_auc_score(data.y[labels < 0], mine) > 0.84
