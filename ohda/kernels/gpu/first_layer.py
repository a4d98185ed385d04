"""A PointNet's first layer, straight from the points: nothing gathered is ever written.

Row r is `local[r] @ weight.T` plus the sum over t of `shares[r, t] * embedded[indices[r, t]]`.
B scenes of N points and Q rows, D local coordinates, T sources of a row, C channels, P passes.
"""

from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.gpu.norm_relu import load_state
from ohda.kernels.gpu.tiles import load_rows, padded, programs, store_rows, store_sums

_TILE = 2048  # values
_PER_PROCESSOR = 4


class Sources(NamedTuple):
    local: Tensor  # (B, Q, D)
    embedded: Tensor | None  # (P * B, N, C)
    indices: Tensor | None  # (B, Q, T)
    shares: Tensor | None  # (B, Q, T); without them, 1


def forward(
    sources: Sources, weight: Tensor, dtype: torch.dtype, training: bool
) -> tuple[Tensor, Tensor | None]:
    """The (P * B * Q, C) values and, in training, their moments."""
    count, shape = _tiling(sources, weight)
    values = weight.new_empty((shape["rows"], len(weight)), dtype=dtype)
    sums = weight.new_empty(count, 2, len(weight)) if training else None
    _forward[(count,)](*sources, weight, values, sums, **shape)
    return values, sums


def backward(
    sources: Sources, weight: Tensor, values: Tensor, gradient: Tensor, state: Tensor, to_local: bool
) -> tuple[Tensor | None, Tensor | None, Tensor]:
    """The gradients of `local`, `embedded` and `weight`, from the one between BatchNorm and ReLU."""
    local, embedded, index, shares = sources
    count, shape = _tiling(sources, weight)
    for_local = local.new_empty(len(values) // shape["geometry"], *local.shape) if to_local else None
    for_embedded = None if embedded is None else torch.zeros_like(embedded, dtype=torch.float32)
    for_weight = weight.new_empty(count, *weight.shape)
    _backward[(count,)](
        local, for_embedded, index, shares, weight, values, gradient, state, for_local, for_weight, **shape
    )
    return for_local, for_embedded, for_weight.sum(dim=0)


def _tiling(sources: Sources, weight: Tensor) -> tuple[int, dict[str, Any]]:
    scenes, per_scene, coordinates = sources.local.shape
    all_scenes, points = (scenes, 0) if sources.embedded is None else sources.embedded.shape[:2]
    rows, height = all_scenes * per_scene, max(16, _TILE // padded(len(weight)))
    return programs(triton.cdiv(rows, height), _PER_PROCESSOR), {
        "rows": rows,
        "geometry": scenes * per_scene,
        "per_scene": per_scene,
        "points": points,
        "stride": weight.stride(0),
        "LOCAL": coordinates,
        "SOURCES": 0 if sources.indices is None else sources.indices.shape[2],
        "WIDTH": len(weight),
        "HEIGHT": height,
    }


@triton.jit
def _forward(
    local: tl.tensor,
    embedded: tl.tensor,
    index: tl.tensor,
    shares: tl.tensor,
    weight: tl.tensor,
    values: tl.tensor,
    sums: tl.tensor,
    rows: tl.tensor,
    geometry: tl.tensor,
    per_scene: tl.tensor,
    points: tl.tensor,
    stride: tl.tensor,
    LOCAL: tl.constexpr,
    SOURCES: tl.constexpr,
    WIDTH: tl.constexpr,
    HEIGHT: tl.constexpr,
) -> None:
    channel = tl.arange(0, padded(WIDTH))
    total, squares = (
        tl.zeros((HEIGHT, padded(WIDTH)), tl.float32),
        tl.zeros((HEIGHT, padded(WIDTH)), tl.float32),
    )
    for start in range(tl.program_id(0) * HEIGHT, rows, tl.num_programs(0) * HEIGHT):
        row = start + tl.arange(0, HEIGHT)
        real, shared_row = row < rows, row % geometry
        value = tl.zeros((HEIGHT, padded(WIDTH)), tl.float32)
        for axis in tl.static_range(LOCAL):
            coordinate = tl.load(local + shared_row * LOCAL + axis, real, 0.0)
            value += (
                coordinate[:, None] * tl.load(weight + channel * stride + axis, channel < WIDTH, 0.0)[None, :]
            )
        for source in tl.static_range(SOURCES):
            point, share = _source(index, shares, shared_row * SOURCES + source, real)
            value += share * load_rows(embedded, row // per_scene * points + point, real, WIDTH)
        store_rows(values, row, real, value, WIDTH)
        total += value
        squares += value * value
    if sums is not None:
        store_sums(sums, tl.sum(total, 0), tl.sum(squares, 0), WIDTH)


@triton.jit
def _backward(
    local: tl.tensor,
    embedded_gradient: tl.tensor,
    index: tl.tensor,
    shares: tl.tensor,
    weight: tl.tensor,
    values: tl.tensor,
    gradient: tl.tensor,
    state: tl.tensor,
    local_gradient: tl.tensor,
    weight_gradient: tl.tensor,
    rows: tl.tensor,
    geometry: tl.tensor,
    per_scene: tl.tensor,
    points: tl.tensor,
    stride: tl.tensor,
    LOCAL: tl.constexpr,
    SOURCES: tl.constexpr,
    WIDTH: tl.constexpr,
    HEIGHT: tl.constexpr,
) -> None:
    dtype: tl.constexpr = values.dtype.element_ty
    channel, axis = tl.arange(0, padded(WIDTH)), tl.arange(0, padded(LOCAL))[None, :]
    scale, _shift, slope, offset = load_state(state, WIDTH, 0)
    matrix = tl.load(
        weight + channel[:, None] * stride + axis, (channel[:, None] < WIDTH) & (axis < LOCAL), 0.0
    )
    for_weight = tl.zeros((padded(WIDTH), padded(LOCAL)), tl.float32)
    for start in range(tl.program_id(0) * HEIGHT, rows, tl.num_programs(0) * HEIGHT):
        row = start + tl.arange(0, HEIGHT)
        real, shared_row = row < rows, row % geometry
        for_value = scale * load_rows(gradient, row, real, WIDTH) + offset
        for_value += slope * load_rows(values, row, real, WIDTH)
        coordinates = load_rows(local, shared_row, real, LOCAL)
        for_weight = tl.dot(for_value.to(dtype).T, coordinates.to(dtype), for_weight)
        if local_gradient is not None:
            store_rows(local_gradient, row, real, tl.dot(for_value.to(dtype), matrix.to(dtype)), LOCAL)
        for source in tl.static_range(SOURCES):
            point, share = _source(index, shares, shared_row * SOURCES + source, real)
            address = (
                embedded_gradient + (row // per_scene * points + point)[:, None] * WIDTH + channel[None, :]
            )
            tl.atomic_add(
                address, share * for_value, real[:, None] & (channel[None, :] < WIDTH), sem="relaxed"
            )
    store_rows(weight_gradient, tl.program_id(0) * WIDTH + channel, channel < WIDTH, for_weight, LOCAL)


@triton.jit
def _source(index: tl.tensor, shares: tl.tensor, position: tl.tensor, real: tl.tensor) -> tuple:
    share = 1.0 if shares is None else tl.load(shares + position, real, 0.0)[:, None]
    return tl.load(index + position, real, 0), share
