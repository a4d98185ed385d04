"""Our second stage, in place of the IoU head: it looks at the points in and around a box, moves the box's
faces to them, and says how well the result fits an object of each class.

B scenes, K boxes, N points, P points of a box, C classes.
"""

import torch
from torch import Tensor, nn

from ohda.detector.layers import PointNet, mlp
from ohda.detector.prediction import Prediction
from ohda.detector.turning import turned
from ohda.kernels import ops
from ohda.params.model import POINTS_PER_GROUP, Model
from ohda.shards.batch import Clouds, take

_MARGIN = 0.25  # m around a box
_NEAR_A_FACE = 0.4  # m; beyond it, a point's distance from a face says nothing more
_POOL = 32  # a box's points are the first it holds of this many times as many
_THINNEST = 0.02  # m


class Refiner(nn.Module):
    def __init__(self, shape: Model, classes: int) -> None:
        super().__init__()
        self.count, width = shape.iou_points, shape.iou_width
        self.net = PointNet(7 + shape.seed_width, [width] * 3)
        self.hidden = mlp(width, 2 * width, 2 * width)
        self.output = nn.Linear(2 * width, 6 + classes)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, prediction: Prediction, clouds: Clouds, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Better (B, K, 7) boxes, and the (B, K, C) logits of their IoU with an object of each class."""
        center, size, yaw = boxes.split([3, 3, 1], dim=-1)
        index = points_around(clouds.points[:, : _POOL * self.count], boxes, self.count).flatten(1)
        points, height = take(clouds.points, index), take(clouds.height, index).view(*yaw.shape[:2], -1, 1)
        offsets = turned(points.unflatten(1, (-1, self.count)) - center[:, :, None], -yaw[:, :, None])
        half = size[:, :, None] / 2
        from_faces = torch.cat([offsets - half, offsets + half], dim=-1).div_(_NEAR_A_FACE).clamp_(-1, 1)
        local = torch.cat([offsets, from_faces, height], dim=-1)
        seed = ops.three_nearest(points, prediction.seeds)[0][..., :1]
        groups = self.net(local.view(len(boxes), -1, POINTS_PER_GROUP, 10), prediction.seed_features, seed)
        output = self.output(self.hidden(groups.unflatten(1, (boxes.shape[1], -1)).amax(dim=2))).float()
        low, high = (0.2 * face_scale(size) * moves for moves in (output[..., :3], output[..., 3:6]))
        moved = center + turned((low + high) / 2, yaw), (size + high - low).clamp(min=_THINNEST), yaw
        return torch.cat(moved, dim=-1), output[..., 6:]


def face_scale(size: Tensor) -> Tensor:
    """The length that a face's error is measured in: a door's thickness alone would be too fine."""
    return size + 0.3


def points_around(points: Tensor, boxes: Tensor, count: int) -> Tensor:
    """(B, K, count) indices of the first (B, N, 3) points in a margin around each box, repeated if few."""
    x, y, z = (points[:, None, :, axis] - boxes[..., axis, None] for axis in range(3))
    cos, sin, reach = boxes[..., 6:].cos(), boxes[..., 6:].sin(), boxes[..., 3:6, None] / 2 + _MARGIN
    near = z.abs_() < reach[:, :, 2]
    near &= (cos * x).addcmul_(sin, y).abs_() < reach[:, :, 0]
    near &= y.mul_(cos).addcmul_(sin, x, value=-1).abs_() < reach[:, :, 1]
    so_far = near.cumsum(dim=-1, dtype=torch.int32)
    wanted = torch.arange(count, dtype=torch.int32, device=points.device) % so_far[..., -1:].clamp(min=1) + 1
    return torch.searchsorted(so_far, wanted).clamp_(max=points.shape[1] - 1)
