"""The code behind the book.

``classify``, ``suggest`` and ``denoise`` work on your own graph. ``support.theory``
holds the graphon results and ``support.models`` the networks; neither loads the other.
"""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from support.own_graph import classify, denoise, suggest

__all__ = ["classify", "denoise", "suggest"]

# Importing PyG sets off this notice, which only PyG can act on.
warnings.filterwarnings("ignore", "`torch.jit.script` is")


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("support.own_graph"), name)
    raise AttributeError(f"module 'support' has no attribute {name!r}")
