"""VoteNet (Qi et al. 2019): seeds vote for object centres, and clusters of votes become proposals."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ohda.detector.backbone import Backbone
from ohda.detector.iou_head import IouHead
from ohda.detector.layers import SetAbstraction, mlp
from ohda.detector.prediction import Prediction
from ohda.detector.refiner import Refiner
from ohda.detector.spec import Spec
from ohda.shards.batch import Clouds

VOTE_RADIUS = 0.3


class VoteNet(nn.Module):
    size_templates: Tensor

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        shape, classes, bins = spec.network, len(spec.classes), spec.heading_bins
        self.register_buffer("size_templates", torch.tensor(spec.size_templates), persistent=False)
        self.backbone = Backbone(shape)
        self.voting = mlp(*[shape.seed_width] * 3)
        self.vote = nn.Linear(shape.seed_width, 3 + shape.seed_width)
        self.grouping = SetAbstraction(
            VOTE_RADIUS, shape.vote_neighbours, shape.seed_width, [shape.head_width] * 3
        )
        self.head = mlp(*[shape.head_width] * 3)
        size_bins = 0 if shape.direct_size else classes
        self.output_widths = [2, 3, bins, bins, size_bins, 3 * max(size_bins, 1), classes]
        self.output = nn.Linear(shape.head_width, sum(self.output_widths))
        second_look = Refiner if shape.iou_points else IouHead
        self.iou_head = second_look(shape, classes) if shape.predicts_iou else None

    def forward(self, clouds: Clouds, dropout: Sequence[float] = (0.0,)) -> Prediction:
        """One pass per rate of dropout in the backbone, stacked: pass p of scene b is row p * B + b."""
        seeds, seed_features = self.backbone(clouds, dropout)
        offsets, residuals = self.vote(self.voting(seed_features)).tensor_split([3], dim=-1)
        votes = seeds + offsets
        # The seeds are in farthest-point order, so the first ones are VoteNet's `seed_fps` sample.
        shape = self.spec.network
        clusters = votes[:, : votes.shape[1] * shape.proposals // shape.centres[1]]
        features = self.grouping(votes, functional.normalize(seed_features + residuals, dim=-1), clusters)
        objectness, shift, heading_logits, heading_residuals, size_logits, size_residuals, class_logits = (
            self.output(self.head(features)).float().split(self.output_widths, dim=-1)
        )
        return Prediction(
            seeds=seeds,
            seed_features=seed_features,
            votes=votes,
            clusters=clusters,
            features=features,
            objectness_logits=objectness,
            center=clusters + shift,
            heading_logits=heading_logits,
            heading_residuals=heading_residuals,
            size_logits=size_logits,
            size_residuals=size_residuals.unflatten(-1, (-1, 3)),
            class_logits=class_logits,
        )

    def boxes(self, prediction: Prediction) -> Tensor:
        return prediction.boxes(self.size_templates).detach()

    @property
    def device(self) -> torch.device:
        return self.size_templates.device
