"""The work of Table 1 that a GPU cannot take.

That is all the time outside PyTorch's operators, so measuring it needs no GPU. Little
of it is inside the loops over epochs, which are cut short here.
"""

import time
from dataclasses import replace

from torch.utils._python_dispatch import TorchDispatchMode

from support import datasets
from support.experiments.few_labels import CELLS, table1_models
from support.graph import Graph
from support.splits import sample_labels
from tests.benchmark.harness import Race

SPLITS, EPOCHS = 10, 16


class HostClock(TorchDispatchMode):
    """Counts the ``seconds`` in its block that no operator of PyTorch took."""

    def __enter__(self):
        self.seconds = -time.perf_counter()
        return super().__enter__()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        start = time.perf_counter()
        result = operator(*args, **(kwargs or {}))
        self.seconds -= time.perf_counter() - start
        return result

    def __exit__(self, *error):
        self.seconds += time.perf_counter()
        return super().__exit__(*error)


def host_seconds():
    """For each method, the host's seconds for one split of all nine cells."""
    total = {}
    for dataset, rate in CELLS:
        data = datasets.load(dataset)
        graph = Graph.from_pyg(data)
        label_sets = [sample_labels(data.y, s, rate=rate) for s in range(SPLITS)]
        for name, model in table1_models(dataset, rate).items():
            epochs = EPOCHS + getattr(model, "warmup", 0)
            with HostClock() as clock:
                replace(model, epochs=epochs, device="cpu").fit_many(graph, label_sets)
            total[name] = total.get(name, 0) + clock.seconds / SPLITS
    return total


def race_of_host():
    def load():
        return [datasets.load(dataset) for dataset, _ in CELLS[::3]]

    contenders = {"ours": lambda _: host_seconds()}
    return Race(
        "Table 1, on the host", "a split", load, contenders, lambda _, s: s, repeats=1
    )


RACES = [race_of_host()]
