"""Oriented 3D IoU: one thread to a pair, in float64, by the method of the host's kernel."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.batches import check_rows

_BLOCK = 128


def box_iou(first: Tensor, second: Tensor) -> Tensor:
    check_rows(7, first, second)
    scenes, rows, columns = len(first), first.shape[1], second.shape[1]
    iou = first.new_empty((scenes, rows, columns), dtype=torch.float32)
    _fill_iou[(triton.cdiv(rows * columns, _BLOCK), scenes)](
        first.contiguous(), second.contiguous(), iou, rows, columns, _BLOCK
    )
    return iou


@triton.jit
def _fill_iou(
    first: tl.tensor,
    second: tl.tensor,
    iou: tl.tensor,
    rows: tl.tensor,
    columns: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    scene = tl.program_id(1).to(tl.int64)
    pair = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    real = pair < rows * columns
    ax, ay, az, a_length, a_width, a_height, a_yaw = load_boxes(first, scene * rows + pair // columns, real)
    bx, by, bz, b_length, b_width, b_height, b_yaw = load_boxes(
        second, scene * columns + pair % columns, real
    )
    x, y = into_frame(bx - ax, by - ay, tl.cos(a_yaw), tl.sin(a_yaw))
    shared = _shared_area(a_length, a_width, x, y, b_length, b_width, b_yaw - a_yaw)
    shared *= overlap(bz - az, a_height, b_height)
    ratio = _share(shared, a_length * a_width * a_height + b_length * b_width * b_height - shared)
    solid = (a_length > 0) & (a_width > 0) & (b_length > 0) & (b_width > 0)
    tl.store(iou + scene * rows * columns + pair, tl.where(solid, ratio, 0.0).to(tl.float32), real)


@triton.jit
def load_boxes(boxes: tl.tensor, row: tl.tensor, real: tl.tensor, dtype: tl.constexpr = tl.float64) -> tuple:
    """The seven numbers of each box; 0 where it is not `real`."""
    address = boxes + row * 7
    return (
        tl.load(address, real, 0.0).to(dtype),
        tl.load(address + 1, real, 0.0).to(dtype),
        tl.load(address + 2, real, 0.0).to(dtype),
        tl.load(address + 3, real, 0.0).to(dtype),
        tl.load(address + 4, real, 0.0).to(dtype),
        tl.load(address + 5, real, 0.0).to(dtype),
        tl.load(address + 6, real, 0.0).to(dtype),
    )


@triton.jit
def into_frame(x: tl.tensor, y: tl.tensor, cos: tl.tensor, sin: tl.tensor) -> tuple:
    return cos * x + sin * y, cos * y - sin * x


@triton.jit
def hull_size(length: tl.tensor, width: tl.tensor, cos: tl.tensor, sin: tl.tensor) -> tuple:
    return tl.abs(cos) * length + tl.abs(sin) * width, tl.abs(sin) * length + tl.abs(cos) * width


@triton.jit
def overlap(offset: tl.tensor, first_size: tl.tensor, second_size: tl.tensor) -> tl.tensor:
    return _clamp((first_size + second_size) / 2 - tl.abs(offset), 0.0, tl.minimum(first_size, second_size))


@triton.jit
def _shared_area(
    length: tl.tensor,
    width: tl.tensor,
    x: tl.tensor,
    y: tl.tensor,
    other_length: tl.tensor,
    other_width: tl.tensor,
    turn: tl.tensor,
) -> tl.tensor:
    cos, sin = tl.cos(turn), tl.sin(turn)
    ux, uy = cos * other_length / 2, sin * other_length / 2
    vx, vy = -sin * other_width / 2, cos * other_width / 2
    area = tl.zeros_like(x)
    for _ in tl.static_range(4):
        area -= _area_under_edge(x + ux - vx, y + uy - vy, 2 * vx, 2 * vy, length / 2, width / 2)
        ux, uy, vx, vy = vx, vy, -ux, -uy
    along, across = into_frame(x, y, cos, sin)
    near = _meets_hull(length, width, x, y, other_length, other_width, cos, sin)
    near &= _meets_hull(other_length, other_width, along, across, length, width, cos, sin)
    return tl.where(near, area, 0.0)


@triton.jit
def _meets_hull(
    length: tl.tensor,
    width: tl.tensor,
    x: tl.tensor,
    y: tl.tensor,
    other_length: tl.tensor,
    other_width: tl.tensor,
    cos: tl.tensor,
    sin: tl.tensor,
) -> tl.tensor:
    hull_length, hull_width = hull_size(other_length, other_width, cos, sin)
    return (2 * tl.abs(x) < length + hull_length) & (2 * tl.abs(y) < width + hull_width)


@triton.jit
def _area_under_edge(
    x: tl.tensor, y: tl.tensor, dx: tl.tensor, dy: tl.tensor, half_x: tl.tensor, half_y: tl.tensor
) -> tl.tensor:
    start, end = _clamp(x, -half_x, half_x), _clamp(x + dx, -half_x, half_x)
    start_y, end_y = y + dy * _share(start - x, dx), y + dy * _share(end - x, dx)
    low, high = tl.minimum(start_y, end_y), tl.maximum(start_y, end_y)
    under, over = _share(-half_y - low, high - low), _share(high - half_y, high - low)
    between = (_clamp(low, -half_y, half_y) + _clamp(high, -half_y, half_y)) / 2
    return (end - start) * (half_y * (over - under) + between * (1 - over - under))


@triton.jit
def _share(part: tl.tensor, whole: tl.tensor) -> tl.tensor:
    return _clamp(tl.where(whole != 0, part, 0.0) / tl.where(whole != 0, whole, 1.0), 0.0, 1.0)


@triton.jit
def _clamp(value: tl.tensor, low: tl.tensor, high: tl.tensor) -> tl.tensor:
    """NaN gives `low`."""
    value = tl.where(value > high, high, value)
    return tl.where(value > low, value, low)
