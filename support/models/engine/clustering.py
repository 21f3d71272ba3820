"""k-means for each split, on the device that holds the points."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from support.models.engine.operators import tensor
from support.models.engine.randomness import Randomness

STEPS = 20
SETTLED = 1e-4  # Stop once the centres move this little, against the points' variance.
BLOCK = 20_000  # Points whose distances to the centres are held at once.


def kmeans(points: Tensor, k: int, random: Randomness) -> Tensor:
    """The cluster of each point, shape (B, n), from points in shape (B, n, width)."""
    points = points - points.mean(dim=1, keepdim=True)  # Spares float32's digits.
    starts = plus_plus(points, k, random)
    return torch.stack([lloyd(*split) for split in zip(points, starts, strict=True)])


def plus_plus(points: Tensor, k: int, random: Randomness) -> Tensor:
    """k-means++: a point's chance to be the next centre is its squared distance."""
    streams = [np.random.RandomState(s.integers(2**32)) for s in random.sources]
    draws = tensor([stream.random_sample(k) for stream in streams], points.device)
    split = torch.arange(len(points), device=points.device)
    columns, lengths = points.mT.contiguous(), points.square().sum(dim=2)
    chance, centres = torch.ones_like(lengths), list[Tensor]()
    for draw in draws.unbind(dim=1):
        running = chance.cumsum(dim=1)
        chosen = torch.searchsorted(running, draw[:, None] * running[:, -1:])[:, 0]
        centre = points[split, chosen]
        squares = lengths + lengths[split, chosen, None]
        squares = squares.sub_((centre[:, None] @ columns)[:, 0], alpha=2).relu_()
        chance = chance.minimum(squares) if centres else squares
        centres.append(centre)
    return torch.stack(centres, dim=1)


def lloyd(points: Tensor, centres: Tensor) -> Tensor:
    """Move each centre to the mean of its nearest points, and return their clusters."""
    settled = SETTLED * points.var(dim=0, correction=0).mean()
    padded = pad(points, (0, 1), value=1)  # Summed, the 1 counts the members.
    for _ in range(STEPS):
        totals = padded.new_zeros(len(centres), padded.shape[1])
        totals.index_add_(0, nearest(padded, centres), padded)
        sums, counts = totals[:, :-1], totals[:, -1:]
        previous, centres = centres, (sums / counts).where(counts > 0, centres)
        if (centres - previous).square().sum() <= settled:
            break
    return nearest(padded, centres)


def nearest(padded: Tensor, centres: Tensor) -> Tensor:
    """For each row [x, 1], the centre c with the largest c·x − ‖c‖²/2."""
    halves = centres.square().sum(dim=1, keepdim=True) / 2
    planes = torch.cat([centres, -halves], dim=1).T
    return torch.cat([_argmax(block @ planes) for block in padded.split(BLOCK)])


def _argmax(rows: Tensor) -> Tensor:
    """Overwrites its input. On a CPU these passes are faster than PyTorch's argmax."""
    places = torch.arange(rows.shape[1], dtype=rows.dtype, device=rows.device)
    return rows.eq_(rows.amax(dim=1, keepdim=True)).mul_(places).amax(dim=1).long()
