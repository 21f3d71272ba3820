"""From the methods that ``compare`` is given to the runner's cases."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from support import datasets, models
from support.comparing.own_method import OwnMethod
from support.comparing.table_1 import CELLS, table1_models
from support.models import Classifier
from support.runner.experiment import Case

BOOK_MODELS = {
    name: kind
    for name, kind in vars(models).items()
    if isinstance(kind, type) and kind is not Classifier
}


class OwnCase(Case):
    """A reader's method, which may hold things that cannot go to another process."""

    in_caller = True
    _fingerprint = None  # It is in the config.


def read_methods(methods: Any) -> dict[str, Any]:
    """By name: a model of the book's kind, the name of one, or an ``OwnMethod``."""
    listed = methods if isinstance(methods, list | tuple) else [methods]
    found = {}
    for entry in listed:
        named = entry if isinstance(entry, Mapping) else {_name_of(entry): entry}
        for name, method in named.items():
            if name in found:
                raise ValueError(
                    f"two methods are called {name!r}; name them in a dict"
                )
            found[name] = _checked(name, method)
    return found


def case_of(name: str, method: Any, cell: dict[str, Any]) -> Case:
    """A named model has Table 1's settings in its cells, and its defaults elsewhere."""
    if isinstance(method, OwnMethod):
        return OwnCase(name, cell, {"fingerprint": method.fingerprint}, method)
    if isinstance(method, str):
        place = cell["dataset"], cell.get("rate", 0)
        in_table = place in CELLS and "graph" not in cell
        configured = table1_models(*place) if in_table else {}
        method = configured.get(method, BOOK_MODELS[method]())
    kind = type(method)
    # A class from elsewhere is recorded with its module, apart from any namesake here.
    ours = kind in BOOK_MODELS.values()
    model = kind.__name__ if ours else f"{kind.__module__}.{kind.__qualname__}"
    neutral = replace(method, seed=0, device="auto")  # The runner sets these two.
    return Case(name, cell, {"model": model, **_settings(method)}, neutral)


def case(method: str, model: Classifier, dataset: str, **sampler: float) -> Case:
    """``model`` on ``dataset``, with labels drawn by ``sample_labels(**sampler)``."""
    cell = {"dataset": datasets.spelled(dataset), **sampler}
    return case_of(method, _checked(method, model), cell)


def _settings(model: Classifier) -> dict[str, Any]:
    names = [f.name for f in fields(model) if f.name not in ("seed", "device")]
    return {name: getattr(model, name) for name in names}


def _name_of(method: Any) -> str:
    """A function's name, or a model's with the settings that were changed."""
    if isinstance(method, str):
        return _spelled(method)
    if isinstance(method, Classifier):
        defaults = {field.name: field.default for field in fields(method)}
        settings = _settings(method).items()
        changed = [f"{k}={v!r}" for k, v in settings if repr(v) != repr(defaults[k])]
        return f"{type(method).__name__}({', '.join(changed)})"
    method = getattr(method, "func", method)  # A partial.
    return getattr(method, "__name__", type(method).__name__)


def _spelled(name: str) -> str:
    for known in BOOK_MODELS:
        if known.casefold() == name.casefold():
            return known
    raise ValueError(f"no method {name!r}; choose from {', '.join(BOOK_MODELS)}")


def _checked(name: str, method: Any) -> Any:
    if isinstance(method, str):
        return _spelled(method)
    usable = hasattr(method, "fit") or callable(method)
    if not usable or isinstance(method, type) or hasattr(method, "forward"):
        raise TypeError(
            f"method {name!r} must be a model object such as GCN(), or a function "
            "that takes (data, labels), trains, and returns predictions"
        )
    in_batches = getattr(type(method), "fit", None) is Classifier.fit
    return method if in_batches else OwnMethod(name, method)
