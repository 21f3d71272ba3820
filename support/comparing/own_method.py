"""Call a reader's function or model on one split, and catch its silent mistakes."""

import copy
import random
import time
from typing import Any

import numpy as np
import pandas as pd
import torch

from support.comparing.problems import Problem, Split
from support.comparing.seeding import seeded
from support.graph import from_tensor
from support.runner.fingerprint import fingerprint, reachable

GENERATORS = (
    np.random.Generator,
    np.random.RandomState,
    random.Random,
    torch.Generator,
)
WATCHED_FITS = 2  # A network that the first fit makes is first reused by the second.
REFITS, DEVIATIONS = 5, 6  # Chance gains this much on about one run in 400.

# A method may change what it holds, as by keeping a log. That is no new setting, so in
# this process its later fingerprint stands for the first.
_FIRST_FINGERPRINT: dict[str, str] = {}
_KNOWN_TO_REMEMBER: set[str] = set()


class Remembers(ValueError):
    """A method's answer on one split depends on the labels of others."""

    def __init__(self, method: str, evidence: str) -> None:
        self.method = method
        super().__init__(
            f"method {method!r} remembers earlier splits: {evidence}. Their labels are "
            "this split's test nodes. Make everything that learns inside the function."
        )


class OwnMethod:
    """A function of ``(data, labels)``, or an object with ``fit`` and ``predict``."""

    def __init__(self, name: str, method: Any) -> None:
        self.name, self.method = name, method
        now = fingerprint(method)
        self.fingerprint = _FIRST_FINGERPRINT.get(now, now)
        if self.fingerprint in _KNOWN_TO_REMEMBER:
            raise Remembers(name, "it has not changed since that was found")
        self._state = fingerprint(method, ignoring=GENERATORS)
        self._first: tuple[Problem, Split, int] | None = None
        self._fits = 0

    def predict(self, problem: Problem, split: Split) -> tuple[np.ndarray, float]:
        """Each node's class, and the seconds that the method took."""
        watched = _weights(self.method) if self._fits < WATCHED_FITS else []
        before = [(weight, weight.detach().clone()) for weight in watched]
        predicted, seconds = self._call(problem, split)
        if trained := [(w, old) for w, old in before if not torch.equal(w, old)]:
            self._require_reset(trained, problem, split)
        self._fits += 1
        self._first = self._first or (problem, split, _right(predicted, problem, split))
        return predicted, seconds

    def require_no_memory(self) -> None:
        """A method that its fits have changed must do no better on its first again."""
        if self._first is None or self._fits == 1:
            return
        if fingerprint(self.method, ignoring=GENERATORS) == self._state:
            return
        problem, split, first = self._first
        again = []
        for _ in range(REFITS):  # Their spread is what chance alone does.
            again.append(_right(self._call(problem, split)[0], problem, split))
            if again[-1] <= first:
                return
        if np.mean(again) - first > DEVIATIONS * max(np.std(again, ddof=1), 0.5):
            _KNOWN_TO_REMEMBER.add(self.fingerprint)
            then, now = np.array([first, again[0]]) * 100 / split.test.sum()
            evidence = (
                f"split {split.seed} scored {then:.1f}%, and {now:.1f}% afterwards"
            )
            raise Remembers(self.name, evidence)

    def note_changes(self) -> None:
        """Let the next call know this method, whatever its fits have left in it."""
        _FIRST_FINGERPRINT[fingerprint(self.method)] = self.fingerprint

    def _require_reset(self, trained: list, problem: Problem, split: Split) -> None:
        """Weights that outlive a fit must be reset by the next, even from NaN."""
        evidence = "it trains weights that outlive the call, and never resets them"
        for weight, _ in trained:
            weight.data.fill_(torch.nan)
        try:
            self._call(problem, split)
            if any(weight.isnan().any() for weight, _ in trained):
                raise ValueError("the weights are still NaN")
        except Exception:
            raise Remembers(self.name, evidence) from None
        finally:
            for weight, old in trained:
                weight.data.copy_(old)
                weight.grad = None

    def _call(self, problem: Problem, split: Split) -> tuple[np.ndarray, float]:
        given = problem.shown(split), split.labels.copy()
        with seeded(split.seed):
            start = time.perf_counter()
            if hasattr(self.method, "fit"):
                model = copy.deepcopy(self.method)
                model.seed = split.seed
                model.fit(*given)
                output = model.predict()
            else:
                output = self.method(*given)
            predicted = as_classes(self.name, output, split.labels)
            return predicted, time.perf_counter() - start


def as_classes(name: str, output: Any, labels: np.ndarray) -> np.ndarray:
    """A class for each node, from classes, rows of scores, or ``classify``'s table."""
    if isinstance(output, pd.DataFrame) and "label" in output:
        output = output["label"].sort_index().fillna(-1).astype(int)
    output = np.squeeze(from_tensor(output))
    n, classes = len(labels), np.unique(labels[labels >= 0])
    if output.dtype.kind in "biuf" and not np.isnan(output).any():
        if output.shape == (n,) and (output % 1 == 0).all():
            return output.astype(np.int64)
        if output.shape == (n, len(classes)):
            return classes[output.argmax(axis=1)]
        if output.ndim == 2 and len(output) == n and output.shape[1] > classes[-1]:
            return output.argmax(axis=1)
    raise ValueError(
        f"method {name!r} must return {n} whole-number classes, or scores of shape "
        f"({n}, {len(classes)}), without NaN; got {output.dtype} in {output.shape}"
    )


def _weights(method: Any) -> list[torch.Tensor]:
    """The trainable tensors that a method holds between calls."""
    return [
        value
        for value, _ in reachable(method)
        if isinstance(value, torch.Tensor)
        and value.requires_grad
        and not torch.nn.parameter.is_lazy(value)
    ]


def _right(predicted: np.ndarray, problem: Problem, split: Split) -> int:
    return int((predicted == problem.truth)[split.test].sum())
