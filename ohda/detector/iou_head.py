"""3DIoUMatch's IoU head: how well does a box fit the object under it?"""

import torch
from torch import Tensor, nn

from ohda.detector.layers import PointNet, mlp, nearest_three
from ohda.detector.prediction import Prediction
from ohda.detector.turning import turned
from ohda.params.model import Model
from ohda.shards.batch import Clouds


class IouHead(nn.Module):
    """Reads the seeds' features on a grid that spans the box. Sends no gradient to the detector."""

    grid: Tensor

    def __init__(self, shape: Model, classes: int) -> None:
        super().__init__()
        ticks = torch.linspace(-0.5, 0.5, shape.iou_grid) if shape.iou_grid > 1 else torch.zeros(1)
        self.register_buffer("grid", torch.cartesian_prod(ticks, ticks, ticks), persistent=False)
        self.net = PointNet(shape.seed_width, [shape.iou_width] * 3)
        self.hidden = mlp(*[shape.iou_width] * 3)
        self.output = nn.Linear(shape.iou_width, classes)

    def forward(self, prediction: Prediction, clouds: Clouds, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The (B, K, 7) boxes as they are, and the (B, K, C) logits of their IoU with each class."""
        center, size, yaw = boxes[:, :, None].split([3, 3, 1], dim=-1)
        offsets = turned(size * self.grid, yaw)
        nearest = nearest_three(prediction.seeds, (center + offsets).flatten(1, 2))
        logits = self.output(self.hidden(self.net(offsets, prediction.seed_features.detach(), *nearest)))
        return boxes, logits.float()
