"""The memory guard: its limits, its advice, and its estimates against real peaks."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from support import limits
from support.graph import Graph
from support.models import ANEPN, GCN, M3S, base

linux_only = pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")

PEAKS = """
import ctypes
from pathlib import Path
from support.datasets import toy_graph
from support.graph import Graph
from support.models import *
from support.splits import sample_labels

def status(name):
    return 1024 * int(Path("/proc/self/status").read_text().split(name)[1].split()[0])

small, data = toy_graph(), toy_graph(n=8000, n_classes=20, words=40)
graph = Graph.from_pyg(data)
label_sets = [sample_labels(data.y, s, per_class=40) for s in range(3)]
estimates = []
base.require_memory = lambda n_bytes, *_: estimates.append(n_bytes)
for model in [
    GCN(epochs=2), M3S(epochs=2, stages=1, clusters=10), ALaGCN(epochs=2),
    GCNII(epochs=2, layers=2), ANEPN(epochs=3, warmup=1), CorrectAndSmooth(steps=2),
]:
    model.device = "cpu"
    model.fit(small, sample_labels(small.y, 0, per_class=2))  # Loads the libraries.
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status("VmRSS:")
    model.fit_many(graph, label_sets)
    print(type(model).__name__, (status("VmHWM:") - before) / estimates[-1])
"""


@linux_only
def test_estimates_bound_the_measured_peaks_closely():
    run = subprocess.run(
        [sys.executable, "-c", PEAKS],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    shares = dict(line.split() for line in run.stdout.splitlines())
    assert len(shares) == 6, run.stderr
    assert all(0.2 < float(share) < 1 for share in shares.values()), shares


@linux_only
@pytest.mark.parametrize(("kind", "size"), [("AS", "vms"), ("DATA", "data")])
def test_a_limit_on_the_process_counts(kind, size):
    process, kind = psutil.Process(), getattr(psutil, f"RLIMIT_{kind}")
    before = process.rlimit(kind)
    process.rlimit(kind, (getattr(process.memory_info(), size) + 10**8, before[1]))
    try:
        limits.require_memory(5e7, "this")
        with pytest.raises(MemoryError, match="that is too large.*0.10 GB are left"):
            limits.require_memory(2e8, "that")
    finally:
        process.rlimit(kind, before)


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        ("0::/", {"memory.max": "500"}),
        ("0::/job/step", {"job/memory.max": "500", "job/step/memory.max": "max"}),
        ("4:memory:/docker/a\n3:cpu:/", {"memory/memory.limit_in_bytes": "500"}),
    ],
)
def test_a_limit_on_the_container_or_its_parent_is_found(tmp_path, listing, files):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": listing, **texts}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert limits._container_limits(tmp_path) == [500]


@linux_only
def test_a_limit_on_the_container_counts(monkeypatch):
    limit = psutil.Process().memory_info().rss + 10**8
    monkeypatch.setattr(limits, "_container_limits", lambda: [limit])
    assert limits.memory_left() == pytest.approx(1e8, rel=0.1)


def test_a_gpu_is_asked_for_its_own_memory(monkeypatch, toy):
    for name, value in {
        "cuda.is_available": True,
        "cuda.mem_get_info": (3e7, 1e9),
        "cuda.memory_reserved": 2e7,
        "cuda.memory_allocated": 1e7,
    }.items():
        monkeypatch.setattr(f"torch.{name}", lambda *_, value=value: value)
    with pytest.raises(MemoryError, match="0.04 GB are left"):
        GCN(device="cuda").fit_many(toy, [toy.y] * 100)


def test_the_largest_batch_fits_and_a_far_larger_one_is_refused(monkeypatch, toy):
    monkeypatch.setattr(base, "memory_left", lambda: 3e7)
    model, graph = M3S(epochs=1, stages=1, clusters=3), Graph.from_pyg(toy)
    batch, labels = model.largest_batch(graph, 3), np.r_[0, 1, 2, [-1] * 237]
    assert len(model.fit_many(graph, [labels] * batch)) == batch > 1
    with pytest.raises(MemoryError, match="Fit fewer splits at once"):
        model.fit_many(graph, [labels] * 4 * batch)
    with pytest.raises(MemoryError, match="too large.*left.$"):
        ANEPN(hidden=10**10).fit(graph, labels)
