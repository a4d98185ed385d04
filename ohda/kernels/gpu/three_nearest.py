"""The three nearest points: one thread to a query, so that nothing is exchanged between threads."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.batches import check_rows
from ohda.kernels.gpu.columns import as_columns, load_points, squared_length

_BLOCK = 128


def three_nearest(queries: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    check_rows(3, queries, points, least=3)
    scenes, asked, _ = queries.shape
    indices, distances = queries.new_empty(queries.shape, dtype=torch.int32), queries.new_empty(queries.shape)
    _search[(triton.cdiv(asked, _BLOCK), scenes)](
        as_columns(queries),
        as_columns(points),
        indices,
        distances,
        asked,
        points.shape[1],
        _BLOCK,
        enable_fp_fusion=False,
    )
    return indices, distances


@triton.jit
def _search(
    queries: tl.tensor,
    columns: tl.tensor,
    indices: tl.tensor,
    distances: tl.tensor,
    asked: tl.tensor,
    total: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    scene = tl.program_id(1).to(tl.int64)
    query = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    query_x, query_y, query_z = load_points(queries, scene, query, asked)
    far, none = tl.full((BLOCK,), float("inf"), tl.float32), tl.full((BLOCK,), 0, tl.int32)
    first, second, third = far, far, far
    i0, i1, i2 = none, none, none
    for index in tl.range(total, loop_unroll_factor=4):
        x, y, z = load_points(columns, scene, index, total)
        squared = squared_length(query_x - x, query_y - y, query_z - z)
        wins, is_second, is_third = squared < first, squared < second, squared < third
        i2 = tl.where(is_second, i1, tl.where(is_third, index, i2))
        i1 = tl.where(wins, i0, tl.where(is_second, index, i1))
        i0 = tl.where(wins, index, i0)
        third = tl.where(is_second, second, tl.where(is_third, squared, third))
        second = tl.where(wins, first, tl.where(is_second, squared, second))
        first = tl.where(wins, squared, first)
    row, real = (scene * asked + query) * 3, query < asked
    for rank in tl.static_range(3):
        tl.store(indices + row + rank, (i0, i1, i2)[rank], real)
        tl.store(distances + row + rank, tl.sqrt_rn((first, second, third)[rank]), real)
