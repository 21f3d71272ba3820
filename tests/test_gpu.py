"""``compare`` on CUDA: a reader's PyG model, and batches that fit the card."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCN as PlainGCN

from support.comparing.scoring import _warm_up
from support.experiments import compare
from support.graph import Graph
from support.models import GCN

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


def train(net, data, labels):
    data, targets = data.to("cuda"), torch.as_tensor(labels, device="cuda")
    optimizer = torch.optim.Adam(net.parameters(), 0.02)
    for _ in range(20):
        optimizer.zero_grad()
        scores = net(data.x, data.edge_index)
        torch.nn.functional.cross_entropy(scores, targets, ignore_index=-1).backward()
        optimizer.step()
    return scores


def network():
    return PlainGCN(150, 16, 2, 3).to("cuda")


def test_a_readers_pyg_model_beside_the_books(toy, tmp_path, capsys):
    methods = {
        "mine": lambda data, labels: train(network(), data, labels),
        "GCN": GCN(epochs=30),
        "on the CPU": GCN(epochs=30, device="cpu"),
    }
    options = {"per_class": 5, "splits": 3, "folder": tmp_path}
    rows = compare(methods, toy.clone().to("cuda"), forecast=True, **options)
    assert torch.cuda.get_device_name() in capsys.readouterr().out
    assert rows["device"].tolist() == ["cuda"] * 6 + ["cpu"] * 3
    means = rows.groupby("method")["accuracy"].mean()
    assert means["mine"] > 70 and abs(means["GCN"] - means["on the CPU"]) < 1
    assert compare(methods, toy, **options).equals(rows)


def test_a_network_that_stays_on_the_card_between_splits_is_stopped(toy):
    net = network()
    with pytest.raises(ValueError, match="remembers earlier splits"):
        compare(lambda data, labels: train(net, data, labels), toy, per_class=5)


@pytest.mark.parametrize(
    ("room", "batches"), [(1000, [100, 20]), (48, [48, 48, 4, 20])]
)
def test_a_batch_is_as_large_as_the_card_allows(toy, monkeypatch, room, batches):
    model, sizes, fit = GCN(epochs=1), [], GCN._train
    free = 2 * (room + 0.5) * model._bytes_per_split(Graph.from_pyg(toy), 3)
    _warm_up("cuda")

    def counted(self, graph, splits):
        sizes.append(len(splits.seeds))
        return fit(self, graph, splits)

    monkeypatch.setattr(GCN, "_train", counted)
    monkeypatch.setattr("support.models.base.memory_left", lambda: np.inf)
    monkeypatch.setattr("torch.cuda.mem_get_info", lambda _: (free, free))
    monkeypatch.setattr("torch.cuda.memory_reserved", torch.cuda.memory_allocated)
    assert len(compare(model, toy, per_class=2, splits=120)) == 120
    assert sizes == batches
