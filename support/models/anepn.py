"""Adaptive node embedding propagation (Ogawa, Maekawa, Sasaki, Fujiwara, Onizuka)."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from support.checks import require_at_least, require_one_of
from support.graph import Graph
from support.models import engine
from support.models.anepn_internals.embedding import Embedding, written_out
from support.models.anepn_internals.pairs import distant_pairs
from support.models.base import Classifier, Splits, Trained
from support.progress import progress

HISTORY = ("epoch", "variance_ratio", "smooth", "anti_smooth")


@dataclass(kw_only=True)
class ANEPN(Classifier):
    r"""A linear network that propagates labels through its loss, not its layers.

    .. math:: L = L_{ce} + \alpha L_{sm} + \alpha L_{asm}

    :math:`L_{sm}` draws neighbours' embeddings together, and :math:`L_{asm}` keeps
    distant nodes apart. Training stops when the Variance Ratio of the embedding
    has fallen ``patience`` times. The defaults are those of the authors' code.

    ``history_`` holds the ``stop`` epoch and, for each ``epoch`` from the last of the
    warm-up, the ``variance_ratio`` and the losses ``smooth`` and ``anti_smooth``.
    These are measured before an epoch's step, and the answer after that of the stop.

    Parameters
    ----------
    presmoothing : int
        How many times the features are averaged before training.
    warmup : int
        Epochs on :math:`L_{ce}` alone. Then α rises by ``alpha_step`` every ten.
    margin : float
        μ in :math:`L_{asm}`. At 0 that loss is off.
    smooth_weight : float
        Multiplies :math:`L_{sm}`. At 0 that loss is off.
    negatives : {"sampled", "complement"}
        The pairs in :math:`L_{asm}`: a sample of those over two hops apart, drawn
        from ``pair_seed``, or all that are not linked. A graph with too few distant
        pairs uses the complement.
    trace : bool
        Train for all ``epochs``, past the stop, and add each epoch's ``predicted``
        class columns to ``history_``. The predictions still come from the stop.
    """

    hidden: int = 64
    presmoothing: int = 2
    warmup: int = 50
    alpha_step: float = 0.05
    margin: float = 1.0
    smooth_weight: float = 1.0
    negatives: str = "sampled"
    pair_seed: int = 0
    patience: int = 10
    epochs: int = 500
    learning_rate: float = 0.01
    weight_decay: float = 5e-4
    trace: bool = False

    def __post_init__(self) -> None:
        require_at_least(1, hidden=self.hidden, epochs=self.epochs)
        require_at_least(1, patience=self.patience)
        require_at_least(0, presmoothing=self.presmoothing, warmup=self.warmup)
        require_one_of(("sampled", "complement"), negatives=self.negatives)

    def _bytes_per_split(self, graph: Graph, n_classes: int) -> float:
        x, (n, width) = graph.features, graph.features.shape
        always = n * (40 * n_classes + 2 * self.epochs * self.trace)
        entries = x.size + self.presmoothing * graph.adjacency.nnz
        factored = 0 if written_out(x) else 56 * n * self.hidden + 24 * entries
        return always + 48 * self.hidden * width + factored

    def _bytes(self, graph: Graph, splits: Splits) -> float:
        x, rows = graph.features, graph.n_nodes + 6 * np.sum(splits.labels >= 0)
        return super()._bytes(graph, splits) + written_out(x) * 12 * rows * x.shape[1]

    def _train(self, graph: Graph, splits: Splits) -> Trained:
        width, pairs = graph.features.shape[1], None
        if self.negatives == "sampled":
            pairs = distant_pairs(graph.adjacency, self.pair_seed)
        embedding = Embedding(graph, self.presmoothing, pairs, splits)
        label_loss = engine.LabelLoss(splits.labels, splits.device)
        random = engine.Randomness(splits.seeds, splits.device)
        first = random.weights(width + 1, self.hidden, width**-0.5).detach()
        weight, bias = (w.clone().requires_grad_() for w in first.split(width, dim=1))
        head, head_bias = random.linear(self.hidden, splits.n_classes)
        trained = [weight, bias, head, head_bias]
        descend = engine.descent(
            trained, self.learning_rate, self.weight_decay, amsgrad=True
        )

        def forward(which: Any) -> tuple[torch.Tensor, torch.Tensor]:
            """The embedding of these splits, and their logits without a gradient."""
            z = embedding.coordinates(weight[which], bias[which])
            with torch.no_grad():
                return z, embedding.expand(z @ head[which]) + head_bias[which]

        histories: list[dict[str, Any]] = [defaultdict(list) for _ in splits.seeds]
        answer = head.new_empty(len(head), graph.n_nodes, splits.n_classes)
        last_ratio, falls = np.zeros((2, len(head)))
        running = np.ones(len(head), dtype=bool)
        for epoch in progress(self.epochs, "ANEPN"):
            loss = label_loss(embedding.labelled(weight, bias) @ head + head_bias).sum()
            if epoch >= self.warmup - 1:
                live = np.flatnonzero(running | self.trace)
                z, logits = forward(slice(None) if len(live) == len(head) else live)
                lengths, (smooth, apart) = embedding.column_forms(z)
                anti_smooth = (self.margin - apart).relu()
                alpha = self.alpha_step * ((epoch - self.warmup) // 10 + 1)
                loss += alpha * (self.smooth_weight * smooth + anti_smooth).sum()

                ratio = embedding.variance_ratio(z, lengths, logits)
                seen = torch.stack([ratio, smooth, anti_smooth], dim=1).tolist()
                for b, values in zip(live, seen, strict=True):
                    falls[b] += values[0] < last_ratio[b]
                    last_ratio[b] = values[0]
                    for name, value in zip(HISTORY, [epoch, *values], strict=True):
                        histories[b][name].append(value)
                if self.trace:
                    predicted = logits.max(dim=2).indices.short().cpu().numpy()
                    for b in live:
                        histories[b]["predicted"].append(predicted[b])
            descend(loss)

            finished = (falls >= self.patience) | (epoch == self.epochs - 1)
            if stopping := np.flatnonzero(running & finished).tolist():
                answer[stopping], running[stopping] = forward(stopping)[1], False
                for stopped in stopping:
                    histories[stopped]["stop"] = epoch
            if not (running.any() or self.trace):
                break
        return Trained(answer.softmax(dim=2), [dict(h) for h in histories])
