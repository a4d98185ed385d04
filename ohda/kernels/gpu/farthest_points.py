"""Farthest-point sampling: one program to a scene."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.batches import check_rows
from ohda.kernels.gpu.columns import as_columns, load_points, squared_length


def farthest_points(points: Tensor, count: int) -> Tensor:
    check_rows(3, points, least=1)
    scenes, total, _ = points.shape
    chosen = points.new_zeros((scenes, count), dtype=torch.int32)
    nearest = points.new_full((scenes, total), torch.inf)
    block = min(max(triton.next_power_of_2(total), 256), 4096)
    _sample[(scenes,)](
        as_columns(points),
        nearest,
        chosen,
        total,
        count,
        block,
        num_warps=block // 256,
        enable_fp_fusion=False,
    )
    return chosen


@triton.jit
def _sample(
    columns: tl.tensor,
    nearest: tl.tensor,
    chosen: tl.tensor,
    total: tl.tensor,
    count: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    # The first block stays in registers. A large cloud would not fit, so the rest streams through the cache.
    scene = tl.program_id(0).to(tl.int64)
    lanes = tl.arange(0, BLOCK)
    held_x, held_y, held_z = load_points(columns, scene, lanes, total)
    held = tl.full((BLOCK,), float("inf"), tl.float32)
    last = tl.full((), 0, tl.int32)
    for step in range(1, count):
        last_x, last_y, last_z = load_points(columns, scene, last, total)
        held = tl.minimum(held, squared_length(held_x - last_x, held_y - last_y, held_z - last_z))
        best = _rank(held, lanes, total)
        for start in range(BLOCK, total, BLOCK):
            index = start + lanes
            x, y, z = load_points(columns, scene, index, total)
            stored = nearest + scene * total + index
            squared = squared_length(x - last_x, y - last_y, z - last_z)
            squared = tl.minimum(tl.load(stored, index < total, 0.0), squared)
            tl.store(stored, squared, index < total)
            best = tl.maximum(best, _rank(squared, index, total))
        last = total - (tl.max(best, 0) & 0x7FFFFFFF).to(tl.int32)
        tl.store(chosen + scene * count + step, last)
        tl.debug_barrier()  # the thread that stored a distance need not be the one that loads it


@triton.jit
def _rank(squared: tl.tensor, index: tl.tensor, total: tl.tensor) -> tl.tensor:
    """Distance and index in one integer, whose maximum is the farthest point with the lowest index."""
    bits = squared.to(tl.int32, bitcast=True) & 0x7FFFFFFF
    return tl.where(index < total, (bits.to(tl.int64) << 32) | (total - index), 0)
