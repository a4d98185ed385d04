"""Counting the points in boxes: one program to a box."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.gpu.box_iou import into_frame, load_boxes
from ohda.kernels.gpu.columns import as_columns, load_points
from ohda.kernels.points_in_boxes import SLACK, check_points_and_boxes


def count_points_in_boxes(points: Tensor, boxes: Tensor) -> Tensor:
    check_points_and_boxes(points, boxes)
    scenes, per_scene, _ = boxes.shape
    counts = boxes.new_empty((scenes, per_scene), dtype=torch.int32)
    _count[(per_scene, scenes)](
        as_columns(points), boxes.contiguous(), counts, points.shape[1], per_scene, SLACK, BLOCK=1024
    )
    return counts


@triton.jit
def _count(
    columns: tl.tensor,
    boxes: tl.tensor,
    counts: tl.tensor,
    total: tl.tensor,
    per_scene: tl.tensor,
    slack: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    scene, box = tl.program_id(1).to(tl.int64), tl.program_id(0)
    row = scene * per_scene + box
    box_x, box_y, box_z, length, width, height, yaw = load_boxes(boxes, row, box < per_scene, tl.float32)
    cos, sin = tl.cos(yaw), tl.sin(yaw)
    count = tl.full((BLOCK,), 0, tl.int32)
    for start in range(0, total, BLOCK):
        index = start + tl.arange(0, BLOCK)
        x, y, z = load_points(columns, scene, index, total)
        along, across = into_frame(x - box_x, y - box_y, cos, sin)
        inside = (tl.abs(along) <= length / 2 + slack) & (tl.abs(across) <= width / 2 + slack)
        count += (inside & (tl.abs(z - box_z) <= height / 2 + slack) & (index < total)).to(tl.int32)
    tl.store(counts + row, tl.sum(count, 0))
