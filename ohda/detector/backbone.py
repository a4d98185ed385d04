"""PointNet++: four levels down, and two back up to the seeds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ohda.detector.layers import SetAbstraction, blend, mlp, nearest_three
from ohda.params.model import Model
from ohda.shards.batch import Clouds, take


class Backbone(nn.Module):
    def __init__(self, shape: Model) -> None:
        super().__init__()
        self.centre_counts = shape.centres
        channels = [1, *(2 * width for width in shape.widths)]
        self.down = nn.ModuleList(
            SetAbstraction(radius, neighbours, inputs, (width, width, 2 * width))
            for radius, neighbours, inputs, width in zip(
                shape.radii, shape.neighbours, channels, shape.widths, strict=False
            )
        )
        self.up = nn.ModuleList(
            mlp(coarse + skip, shape.seed_width, shape.seed_width)
            for coarse, skip in ((channels[4], channels[3]), (shape.seed_width, channels[2]))
        )

    def forward(self, clouds: Clouds, dropout: Sequence[float]) -> tuple[Tensor, Tensor]:
        """The seeds' points and features, for one pass per dropout rate: P passes give P * B scenes.

        The passes share their neighbours and the first level, which comes before any dropout.
        """
        # A prefix of a farthest-point order is itself one, so each level's centres are a slice.
        ordered = take(clouds.points, clouds.order)
        density = ordered.shape[1] // self.centre_counts[0]  # over 1 only in detection
        centres = [ordered[:, : density * count].contiguous() for count in self.centre_counts]
        features = self.down[0](clouds.points, clouds.height[..., None], centres[0])
        levels = [_dropped(features.expand(len(dropout), -1, -1, -1), dropout)]
        for level in (1, 2, 3):
            levels.append(_dropped(self.down[level](centres[level - 1], levels[-1], centres[level]), dropout))
        features = levels[3]
        for layers, level in zip(self.up, (2, 1), strict=True):
            coarse = blend(features, *nearest_three(centres[level + 1], centres[level]))
            features = layers(torch.cat([coarse, levels[level]], dim=-1))
        return centres[1].repeat(len(dropout), 1, 1), features.flatten(0, 1)


def _dropped(passes: Tensor, rates: Sequence[float]) -> Tensor:
    if not any(rates):
        return passes
    return torch.stack(
        [one * (torch.rand_like(one) >= rate) / (1 - rate) for one, rate in zip(passes, rates, strict=True)]
    )
