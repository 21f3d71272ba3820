"""What the networks share in order to train many splits at once, on any device.

Activations have shape (B, rows, width): one slice for each of B splits.
"""

# ruff: noqa: F401
from support.models.engine.clustering import kmeans
from support.models.engine.operators import (
    Operator,
    receptive_field,
    scale_rows,
    tensor,
)
from support.models.engine.randomness import Dropout, DroppedInput, Randomness
from support.models.engine.training import LabelLoss, descent, layer_bytes
