"""Seed the global random generators for a while."""

# ruff: noqa: NPY002  A reader's method may use NumPy's global generator.
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Python's, NumPy's and PyTorch's start from ``seed``, and are then put back."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    gpus = range(torch.cuda.device_count())
    try:
        with torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
            random.seed(seed)
            np.random.seed(seed)
            torch.manual_seed(seed)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
