"""Non-maximum suppression: one program holds a scene's boxes, best first, and steps through the survivors."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.gpu.box_iou import hull_size, load_boxes, overlap
from ohda.kernels.nms import check_candidates


def nms(boxes: Tensor, scores: Tensor, labels: Tensor, valid: Tensor, threshold: float) -> Tensor:
    check_candidates(boxes, scores, labels, valid)
    scenes, total = scores.shape
    keep = boxes.new_empty((scenes, total), dtype=torch.bool)
    block = max(triton.next_power_of_2(total), 32)
    _suppress[(scenes,)](
        boxes.contiguous(),
        torch.argsort(-scores, dim=1, stable=True).contiguous(),
        labels.contiguous(),
        valid.contiguous(),
        keep,
        total,
        float(threshold),
        block,
        num_warps=min(block // 32, 8),
    )
    return keep


@triton.jit
def _suppress(
    boxes: tl.tensor,
    ranking: tl.tensor,
    labels: tl.tensor,
    valid: tl.tensor,
    keep: tl.tensor,
    total: tl.tensor,
    THRESHOLD: tl.constexpr,  # an argument would be rounded to float32
    BLOCK: tl.constexpr,
) -> None:
    offset = tl.program_id(0).to(tl.int64) * total
    rank = tl.arange(0, BLOCK)
    real = rank < total
    row = offset + tl.load(ranking + offset + rank, real, 0)
    x, y, z, length, width, height, label = _load_hulls(boxes, labels, row, real)
    alive = tl.load(valid + row, real, 0) != 0
    best = tl.min(tl.where(alive, rank, BLOCK), 0)
    while best < total:
        best_row = offset + tl.load(ranking + offset + best)
        bx, by, bz, b_length, b_width, b_height, b_label = _load_hulls(boxes, labels, best_row, best < total)
        shared = overlap(x - bx, length, b_length) * overlap(y - by, width, b_width)
        shared *= overlap(z - bz, height, b_height)
        union = length * width * height + b_length * b_width * b_height - shared
        alive &= ~((rank > best) & (label == b_label) & (shared > 0) & (shared > union * THRESHOLD))
        best = tl.min(tl.where(alive & (rank > best), rank, BLOCK), 0)
    tl.store(keep + row, alive, real)


@triton.jit
def _load_hulls(boxes: tl.tensor, labels: tl.tensor, row: tl.tensor, real: tl.tensor) -> tuple:
    x, y, z, length, width, height, yaw = load_boxes(boxes, row, real)
    length, width = hull_size(length, width, tl.cos(yaw), tl.sin(yaw))
    return x, y, z, length, width, height, tl.load(labels + row, real, 0)
