"""ST3D's consistency ensemble: each scan remembers its best boxes, and forgets those it stops finding."""

import torch
from torch import Tensor, nn

from ohda.adaptation.teacher import SCORES, Candidates
from ohda.kernels import ops
from ohda.params.st3d import St3d
from ohda.shards.batch import PaddedBoxes, take

_EMPTY = -1.0


class Memory(nn.Module):
    array: Tensor  # (scans, T, 7)
    label: Tensor  # (scans, T)
    score: Tensor  # (scans, T) predicted IoU, or _EMPTY
    misses: Tensor  # (scans, T) rounds in a row in which no new box matched

    def __init__(self, settings: St3d, scans: int, boxes: int) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("array", torch.zeros(scans, boxes, 7))
        self.register_buffer("label", torch.zeros(scans, boxes, dtype=torch.long))
        self.register_buffer("score", torch.full((scans, boxes), _EMPTY))
        self.register_buffer("misses", torch.zeros(scans, boxes, dtype=torch.long))

    def forward(self, rows: Tensor) -> PaddedBoxes:
        """These scans' pseudo labels. Boxes that are doubtful, or were missed of late, teach nothing."""
        trusted = (self.score[rows] >= self.settings.positive) & (
            self.misses[rows] < self.settings.ignore_after
        )
        return PaddedBoxes(self.array[rows], self.label[rows], trusted)

    def update(self, rows: Tensor, found: Candidates) -> None:
        """Of a remembered box and its match, the better scored stays. Boxes that match none join."""
        settings = self.settings
        array, label, score = self.array[rows], self.label[rows], self.score[rows]
        new_score = found.scores[..., SCORES.index("iou")]
        usable = found.valid & (new_score >= settings.min_score)
        comparable = (
            (score != _EMPTY)[..., None] & usable[:, None] & (label[..., None] == found.label[:, None])
        )
        overlap = ops.box_iou(array, found.array) * comparable
        best, match = overlap.max(dim=2)
        matched = best >= settings.match_iou
        better = matched & (take(new_score, match) > score)
        misses = torch.where(matched, 0, self.misses[rows] + 1)
        array = torch.where(better[..., None], take(found.array, match), array)
        score = torch.where(better, take(new_score, match), score).where(
            misses < settings.remove_after, _EMPTY
        )
        joining = new_score.where(usable & (overlap.amax(dim=1) < settings.match_iou), _EMPTY)

        self.score[rows], kept = torch.cat([score, joining], dim=1).topk(score.shape[1], dim=1)
        self.array[rows] = take(torch.cat([array, found.array], dim=1), kept)
        self.label[rows] = take(torch.cat([label, found.label], dim=1), kept)
        self.misses[rows] = take(torch.cat([misses, torch.zeros_like(found.label)], dim=1), kept)
