"""``compare`` stops the mistakes that would put a wrong number in a paper."""

# ruff: noqa: NPY002
import random

import numpy as np
import pytest
import torch
from sklearn.linear_model import SGDClassifier

from support.experiments import compare, read_results


def train(net, data, labels):
    optimizer = torch.optim.Adam(net.parameters(), 0.05)
    for _ in range(5):
        optimizer.zero_grad()
        targets = torch.as_tensor(labels)
        torch.nn.functional.cross_entropy(
            net(data.x), targets, ignore_index=-1
        ).backward()
        optimizer.step()
    return net(data.x)


def shared_network():
    net = torch.nn.Linear(150, 3)
    return lambda data, labels: train(net, data, labels)


def network_made_on_first_use():
    made = {}
    return lambda *given: train(made.setdefault("net", torch.nn.Linear(150, 3)), *given)


def half_reset_network():
    net = torch.nn.Sequential(torch.nn.Linear(150, 8), torch.nn.Linear(8, 3))
    return lambda *given: net[1].reset_parameters() or train(net, *given)


def shared_estimator():
    model = SGDClassifier(random_state=0)

    def method(data, labels):
        known, x = labels >= 0, data.x.numpy()
        return model.partial_fit(x[known], labels[known], [0, 1, 2]).predict(x)

    return method


def notebook_of_labels():
    seen = np.zeros(240, dtype=int)

    def method(data, labels):
        seen[labels >= 0] = labels[labels >= 0]
        return seen.copy()

    return method


@pytest.mark.parametrize(
    "make",
    [
        shared_network,
        network_made_on_first_use,
        half_reset_network,
        shared_estimator,
        notebook_of_labels,
    ],
)
def test_a_method_that_remembers_is_stopped_every_time_and_leaves_no_row(
    toy, tmp_path, make
):
    methods = {"SGC": "SGC", "mine": make()}
    for _ in range(2):
        with pytest.raises(ValueError, match="'mine' remembers earlier splits"):
            compare(methods, toy, per_class=2, splits=8, folder=tmp_path)
        assert set(read_results(tmp_path / "compare.jsonl")["method"]) == {"SGC"}


def test_honest_methods_that_hold_state_pass(toy):
    net, kept, rng = torch.nn.Linear(150, 3), [], np.random.default_rng(0)

    def fresh(data, labels):
        return train(torch.nn.Linear(150, 3, bias=False), data, labels)

    def resets(data, labels):
        net.reset_parameters()
        return train(net, data, labels)

    def keeps_its_networks(data, labels):
        kept.append(torch.nn.Linear(150, 3))
        return train(kept[-1], data, labels)

    log = []

    def logs_and_draws(data, labels):
        log.append(len(labels))
        return rng.integers(3, size=len(labels))

    rows = compare(
        [fresh, resets, keeps_its_networks, logs_and_draws], toy, per_class=2, splits=4
    )
    scores = rows.pivot(index="split", columns="method", values="accuracy")
    assert scores["resets"].equals(scores["keeps_its_networks"])
    assert len(rows) == 16 and net.weight.isfinite().all()


def test_a_class_that_does_not_exist_is_named(toy):
    from_one = toy.clone()
    from_one.y += 1
    with pytest.raises(ValueError, match=r"class 0, which does not exist.*\[1, 2, 3\]"):
        compare(lambda data, _: data.x[:, :3].argmax(1), from_one, rate=0.1)


def test_the_callers_generators_neither_change_nor_matter(toy):
    def coin(data, labels):
        noise = torch.rand(240, 3) + np.random.rand(240, 3).astype("f4").max()
        return noise * torch.tensor([random.random(), 1, np.random.rand()])

    def seed(value):
        random.seed(value), np.random.seed(value), torch.manual_seed(value)

    def draw():
        return random.random(), np.random.rand(), torch.rand(1).item()

    found = []
    for value in (1, 2):
        seed(value)
        expected = draw()
        seed(value)
        found.append(compare([coin, "GCN"], toy, per_class=2, splits=2)["accuracy"])
        assert draw() == expected
    assert found[0].equals(found[1])
