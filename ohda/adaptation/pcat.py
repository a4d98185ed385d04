"""Progressive class-aware thresholding (PCAT, Eq. 4-6): which of the teacher's boxes to trust."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ohda.adaptation.teacher import SCORES, Candidates
from ohda.params.pcat import Pcat
from ohda.runtime.ranks import gather_over_ranks
from ohda.shards.batch import PaddedBoxes


class Thresholds(nn.Module):
    """One threshold per class and score. With PCAT off, both clamps are the fixed value."""

    low: Tensor  # (3,)
    high: Tensor  # (3,)
    values: Tensor  # (C, 3)

    def __init__(self, settings: Pcat, classes: int) -> None:
        super().__init__()
        self.alpha, self.beta = settings.alpha, settings.beta
        if settings.enabled:
            clamps = [getattr(settings.clamps, score) for score in SCORES]
        else:
            clamps = [[getattr(settings.fixed, score)] * 2 for score in SCORES]
        low, high = torch.tensor(clamps, dtype=torch.float32).unbind(dim=1)
        self.register_buffer("low", low.clone())
        self.register_buffer("high", high.clone())
        self.register_buffer("values", low.repeat(classes, 1))

    def forward(self, candidates: Candidates) -> PaddedBoxes:
        """Eq. 4: a pseudo label passes all three thresholds of its class."""
        passes = (candidates.scores >= self.values[candidates.label]).all(dim=-1)
        return PaddedBoxes(candidates.array, candidates.label, candidates.valid & passes)

    def start(self, seen: Iterable[Candidates]) -> None:
        """Eq. 6 for k = 0."""
        self.values.copy_(self._percentiles(seen))

    def advance(self, seen: Iterable[Candidates]) -> None:
        """Eq. 6, from the candidates of the epoch that has ended."""
        self.values.lerp_(self._percentiles(seen), 1 - self.beta)

    def on_clamp(self) -> Tensor:
        """How many thresholds sit on a clamp. If all do, alpha has no effect."""
        return (torch.minimum(self.values - self.low, self.high - self.values) < 1e-4).sum().float()

    def _percentiles(self, seen: Iterable[Candidates]) -> Tensor:
        """Eq. 5. A class with no box keeps its threshold."""
        _, label, valid, scores = (torch.cat(field) for field in zip(*seen, strict=True))
        percentiles = self.values.clone()
        for index in label[valid].unique():
            percentiles[index] = scores[valid & (label == index)].quantile(self.alpha / 100, dim=0)
        return percentiles.clamp(self.low, self.high)


class Epoch(nn.Module):
    """The candidates of an epoch's steps on all ranks, in buffers that a step writes without the host."""

    cursor: Tensor

    def __init__(self, steps: int, scenes: int, boxes: int) -> None:
        super().__init__()
        self.steps = steps
        self.register_buffer("cursor", torch.zeros(1, dtype=torch.long))
        self.register_buffer("array", torch.zeros(steps, scenes, boxes, 7))
        self.register_buffer("label", torch.zeros(steps, scenes, boxes, dtype=torch.long))
        self.register_buffer("valid", torch.zeros(steps, scenes, boxes, dtype=torch.bool))
        self.register_buffer("scores", torch.zeros(steps, scenes, boxes, len(SCORES)))

    def record(self, candidates: Candidates) -> None:
        for name, values in zip(Candidates._fields, candidates, strict=True):
            getattr(self, name).index_copy_(0, self.cursor, gather_over_ranks(values)[None])
        self.cursor.add_(1).remainder_(self.steps)

    def candidates(self) -> Candidates:
        return Candidates(*(getattr(self, name).flatten(0, 1) for name in Candidates._fields))
