"""``compare``: its methods, graphs, splits and scores."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import metrics
from torch_geometric.data import Data
from torch_geometric.transforms import ToDense, ToSparseTensor

import support
from support import models
from support.comparing.methods import case
from support.comparing.scoring import measure_accuracy
from support.experiments import (
    Experiment,
    compare,
    find,
    recorded,
    results,
    run,
    summarize,
)
from support.graph import Graph
from support.models.base import Trained
from support.splits import sample_labels


def test_a_method_sees_the_books_splits_and_no_y(toy):
    seen, before = [], toy.clone()

    def vandal(data, labels):
        assert data.y is None and "y" not in data
        seen.append((data.x.sum(), labels.copy()))
        data.x.zero_()
        labels[:] = 0
        return labels

    rows = compare({"vandal": vandal}, toy, per_class=2, splits=3)
    for split, (total, labels) in enumerate(seen[:3]):  # Then it is checked for memory.
        assert total == before.x.sum()
        assert (labels == sample_labels(toy.y, split, per_class=2)).all()
    assert torch.equal(toy.x, before.x) and torch.equal(toy.y, before.y)
    assert rows["accuracy"].tolist() == pytest.approx([100 / 3] * 3, abs=1e-4)


def test_every_form_of_method_and_answer_scores_alike(toy):
    def fit(data, labels):
        return models.SGC().fit(data, labels)

    class Duck:
        def fit(self, data, labels):
            self.predict = fit(data, labels).predict

    forms = {
        "object": models.SGC(),
        "duck": Duck(),
        "list": lambda *given: fit(*given).predict().tolist(),
        "scores": lambda *given: torch.tensor(fit(*given).predict_proba()).log(),
    }
    from_one = toy.clone()
    from_one.y = toy.y[:, None] + 1
    means = summarize(compare(forms, from_one, rate=0.05, splits=2))["mean"]
    assert means.nunique() == 1 and means.min() > 50


def test_classify_is_a_method_and_its_model_is_the_same_one(toy):
    both = {"call": support.classify, "model": models.GraphGP()}
    call, model = compare(both, toy, per_class=3, splits=1)["accuracy"]
    assert call == pytest.approx(model, abs=1)


def test_random_methods_repeat(toy):
    methods = {"coin": lambda data, _: torch.rand(data.num_nodes, 3)}
    first, second = (compare(methods, toy, per_class=2, splits=4) for _ in range(2))
    assert (
        first["accuracy"].equals(second["accuracy"]) and first["accuracy"].nunique() > 1
    )


def test_rows_pair_with_the_record(real):
    real("Cora")
    mine = compare({"mine": models.GCN(device="cpu")}, "cora", rate=0.02, splits=2)
    summary = summarize(pd.concat([mine, recorded("table1")]), against="GCN")
    row = summary.loc["Cora"].loc[0.02].loc["mine"]
    assert row["splits"] == 2 and abs(row["difference"]) < 0.5


@pytest.mark.parametrize("overridden", ["_train", "fit"])
def test_a_namesake_runs_its_own_code(tmp_path, overridden):
    @dataclass(kw_only=True)
    class GCN(models.GCN):
        if overridden == "_train":

            def _train(self, graph, splits):
                return Trained(torch.eye(3)[0].expand(*splits.labels.shape, 3))
        else:

            def fit(self, data, labels):
                self.predict = lambda: np.zeros(len(labels))
                return self

    mine, books = (case("mine", m, "toy", per_class=2) for m in (GCN(), models.GCN()))
    assert mine.config != books.config
    experiment = Experiment("mine", [mine], measure_accuracy, splits=1)
    for rows in (
        run(experiment, tmp_path, progress=False),
        compare({"GCN": GCN()}, "toy", per_class=2, splits=1),
    ):
        assert rows["accuracy"].item() == pytest.approx(100 / 3, abs=0.01)


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (models.GCN, "model object such as GCN"),
        (torch.nn.Linear(1, 1), "trains, and returns"),
        (lambda data, labels: None, "got object"),
        (lambda data, labels: labels[:5], r"in \(5,\)"),
        (lambda data, labels: np.full(len(labels), 0.3), "whole-number"),
        (lambda data, labels: np.full((len(labels), 3), np.nan), "without NaN"),
    ],
)
def test_a_bad_method_is_named(toy, method, cause):
    with pytest.raises((TypeError, ValueError), match=f"'mine'.*{cause}"):
        compare({"mine": method}, toy, per_class=2, splits=1)


def zeros(data, labels):
    return np.zeros(len(labels), dtype=int)


def test_a_whole_table_in_one_call(toy):
    rows = compare(
        ["sgc", zeros], ["TOY", toy], rate=[0.05, 0.1], per_class=2, splits=2
    )
    assert len(rows) == 2 * 2 * 3 * 2 and (rows["seconds"] > 0).all()
    assert rows["dataset"].unique().tolist() == ["toy", "own graph"]
    alone = compare(models.SGC(), toy, rate=0.1, splits=2)["accuracy"]
    among = rows.query("method == 'SGC' and dataset == 'own graph' and rate == 0.1")
    assert among["accuracy"].tolist() == alone.tolist()
    each = compare(zeros, {"a": toy, "b": toy}, rate={"a": 0.1, "B": [0.2]}, splits=1)
    assert each[["dataset", "rate"]].values.tolist() == [["a", 0.1], ["b", 0.2]]


def test_a_named_model_is_table_1s_case(real, tmp_path):
    real("Cora")
    compare("m3s", "cora", rate=0.04, splits=1, folder=tmp_path, name="table1")
    (now,) = results(find("table1"), tmp_path)["accuracy"]
    then = recorded("table1").query("method == 'M3S' and rate == 0.04")["accuracy"]
    assert now == pytest.approx(then.iloc[0], abs=2)


def test_scores_are_scikit_learns(toy):
    def never_one(data, labels):
        return np.random.default_rng(0).choice([-1, 0, 2], len(labels))

    extra = ["macro_f1", metrics.cohen_kappa_score]
    row = compare(never_one, toy, per_class=3, splits=1, metrics=extra).iloc[0]
    hidden = sample_labels(toy.y, 0, per_class=3) < 0
    pair = toy.y.numpy()[hidden], never_one(toy, hidden)[hidden]
    classes = {"labels": [0, 1, 2], "average": "macro", "zero_division": 0}
    expected = {
        "accuracy": 100 * metrics.accuracy_score(*pair),
        "balanced_accuracy": 100 * metrics.recall_score(*pair, **classes),
        "macro_f1": 100 * metrics.f1_score(*pair, **classes),
        "cohen_kappa_score": metrics.cohen_kappa_score(*pair),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-5)


def test_the_public_split_shows_its_training_labels_and_scores_its_test_nodes(real):
    cora = real("Cora")

    def check(data, labels):
        assert np.flatnonzero(labels >= 0).tolist() == list(range(140))
        assert data.train_mask.sum() == 140 and "test_mask" not in data
        return np.full(len(labels), 3)

    rows = compare(check, "Cora", public=True, splits=2)
    assert rows["accuracy"].tolist() == [31.9] * 2  # 319 of the thousand.
    assert (cora.y[cora.test_mask] == 3).sum() == 319


def test_several_public_splits_take_turns(toy):
    data, third = toy.clone(), torch.arange(240)[:, None] // 80
    data.train_mask, data.test_mask = third == torch.arange(2), (third == 2)[:, 0]
    rows = compare(lambda _, y: np.full(240, y[0] + 1), data, public=True, splits=3)
    assert rows["accuracy"].tolist() == [100 * k / 80 for k in (27, 26, 27)]


def one_way(toy):
    """Each edge once, some again but lighter, a loop, and an edge of no weight."""
    once = toy.edge_index[:, toy.edge_index[0] < toy.edge_index[1]]
    weights = 2 + torch.arange(once.shape[1]).float()
    edges = torch.cat([once, once[:, :9].flip(0), torch.tensor([[5, 0], [5, 239]])], 1)
    weights = torch.cat([weights, torch.ones(10), torch.zeros(1)])
    pairs = edges.T.sort().values.float()
    return Data(toy.x, edges, pairs, toy.y, edge_weight=weights)


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("form", ["list", "adj_t", "adj"])
def test_every_method_sees_the_same_graph(toy, form):
    data = one_way(toy)
    expected = Graph.from_pyg(data).adjacency.toarray()
    if form == "adj_t":
        data = ToSparseTensor()(
            Data(toy.x, data.edge_index, y=toy.y, edge_weight=data.edge_weight)
        )
    if form == "adj":
        data = ToDense()(Data(toy.x, data.edge_index, data.edge_weight, toy.y))

    def check(data, labels):
        seen = np.zeros_like(expected)
        np.add.at(seen, tuple(data.edge_index), data.edge_weight)
        assert (seen == expected).all() and data.num_edges == (expected > 0).sum()
        if form == "list":
            assert data.edge_attr.equal(data.edge_index.T.sort().values.float())
        else:
            assert (data[form].to_dense().numpy() == expected).all()
        return models.SGC().fit(data, labels).predict()

    rows = compare([check, "SGC"], data, per_class=3, splits=1)
    assert rows["accuracy"].nunique() == 1
    labels = sample_labels(toy.y, 0, per_class=3)
    plain = Data(toy.x, one_way(toy).edge_index, edge_weight=one_way(toy).edge_weight)
    assert support.classify(data, labels).equals(support.classify(plain, labels))


def test_a_graphs_digest_follows_its_contents(toy):
    def digest(**changes):
        data = Data(**toy.to_dict() | changes)
        return compare(zeros, data, per_class=2, splits=1)["graph"].item()

    once = toy.edge_index[:, toy.edge_index[0] < toy.edge_index[1]]
    assert digest() == digest(edge_index=once) == digest(y=toy.y[:, None].float())
    changed = digest(edge_index=once[:, 1:]), digest(x=-toy.x), digest(y=toy.y.flip(0))
    assert len({digest(), *changed}) == 4


def test_nan_in_y_is_unlabelled(toy):
    floats, whole = toy.clone(), toy.clone()
    floats.y = toy.y[:, None].float()
    floats.y[::4], whole.y[::4] = torch.nan, -1
    rows = compare("SGC", {"floats": floats, "whole": whole}, per_class=3, splits=1)
    assert rows["accuracy"].nunique() == 1 < rows["dataset"].nunique()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rate": None}, "rate=, per_class= or public=True"),
        ({"rate": [0.1, 5]}, "rate in"),
        ({"rate": 1.0}, "no node is left"),
        ({"public": True}, "needs a train_mask"),
        ({"methods": [zeros, zeros]}, "two methods are called 'zeros'"),
        ({"methods": "GNN"}, "no method 'GNN'; choose from"),
        ({"metrics": ["f2"]}, "metric 'f2' must be a function"),
        ({"data": Data(torch.eye(2), torch.eye(2).long())}, "needs y"),
    ],
)
def test_a_bad_call_fails_before_any_work(changes, cause):
    call = {"methods": lambda *_: 1 / 0, "data": "toy", "rate": 0.1}
    with pytest.raises(ValueError, match=cause):
        compare(**call | changes)


def test_the_manuals_example(real, tmp_path, monkeypatch, capsys):
    real("CiteSeer")
    manual = (Path(__file__).parents[2] / "book/comparing.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], names := {})
    assert len(names["rows"]) == 60 and r"\textbf" in capsys.readouterr().out
