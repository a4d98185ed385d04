"""On-the-fly augmentation: flips, turns and scaling, none of which disturbs a sampling order."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ohda.params.training import View
from ohda.shards.batch import Batch, Clouds, PaddedBoxes


@dataclass(frozen=True)
class Transform:
    """One drawn view per scene. It moves points and any boxes alike, the teacher's among them."""

    plan: Tensor  # (B, 2, 2) orthogonal; a row (x, y) becomes (x, y) @ plan
    scale: Tensor  # (B,)
    aligned: bool  # whether a turned box is replaced by its axis-aligned hull

    @classmethod
    def draw(cls, view: View, count: int, aligned: bool, device: torch.device) -> Self:
        flip_x, flip_y, quarter, turn, scale = torch.rand(5, count, device=device)
        angle = (2 * turn - 1) * math.radians(view.turn)
        if view.quarter_turns:
            angle = angle + (4 * quarter).floor() * (math.pi / 2)
        mirror = torch.stack([(flip_x < 0.5) & view.flip_x, (flip_y < 0.5) & view.flip_y], dim=1)
        rotation = torch.stack([angle.cos(), angle.sin(), -angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)
        low, high = view.scale
        return cls((1 - 2 * mirror[:, :, None]) * rotation, low + scale * (high - low), aligned)

    def batch(self, batch: Batch) -> Batch:
        return Batch(self.clouds(batch.clouds), self.boxes(batch.boxes), batch.owner)

    def clouds(self, clouds: Clouds) -> Clouds:
        return Clouds(
            self._moved(clouds.points, self.plan), clouds.height * self.scale[:, None], clouds.order
        )

    def boxes(self, boxes: PaddedBoxes) -> PaddedBoxes:
        return boxes._replace(array=self.array(boxes.array))

    def array(self, boxes: Tensor) -> Tensor:
        center, size, yaw = boxes.split([3, 3, 1], dim=-1)
        if self.aligned:
            size = self._moved(size, self.plan.abs())
        else:
            size = size * self.scale[:, None, None]
            front = yaw.cos() * self.plan[:, None, 0] + yaw.sin() * self.plan[:, None, 1]
            yaw = torch.atan2(front[..., 1:], front[..., :1])
        return torch.cat([self._moved(center, self.plan), size, yaw], dim=-1)

    def _moved(self, xyz: Tensor, plan: Tensor) -> Tensor:
        matrix = torch.nn.functional.pad(plan, (0, 1, 0, 1))
        matrix[:, 2, 2] = 1
        with torch.autocast(xyz.device.type, enabled=False):  # coordinates stay in fp32
            return xyz @ (matrix * self.scale[:, None, None])
