"""BatchNorm and ReLU on contiguous (rows, C) values, in pieces that the fused layers share.

Whichever kernel produces values also sums them and their squares, and whichever produces their gradient also
sums it and its product with the values. Such sums are (parts, 2, C). They give a (6, C) state.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

from ohda.kernels.gpu.tiles import load_row, load_rows, padded, programs, store_rows, store_sums
from ohda.runtime.ranks import rank_count, sum_over_ranks

# The rows of a state, as on the host.
SCALE, SHIFT, SLOPE, OFFSET, MEAN, PRECISION = map(tl.constexpr, range(6))

_TILE = 4096  # values
_CHANNELS = 8  # to a program that adds up parts


def moments(values: Tensor) -> Tensor:
    return _sums(values, None, None)


def gradient_sums(values: Tensor, gradient: Tensor, state: Tensor) -> Tensor:
    """From the gradient after the ReLU."""
    return _sums(values, gradient, state)


def start_state(norm: nn.BatchNorm1d, sums: Tensor | None, rows: int) -> Tensor:
    """From the batch's sums, which also update the running statistics, or without them from those."""
    channels = norm.num_features
    state = norm.weight.new_empty(6, channels)
    sums = None if sums is None else _of_all_ranks(sums)
    _start_state[(triton.cdiv(channels, _CHANNELS),)](
        state,
        sums,
        0 if sums is None else len(sums),
        float(rows * rank_count()),
        norm.weight,
        norm.bias,
        norm.running_mean,
        norm.running_var,
        float(norm.momentum or 0),
        norm.eps,
        channels,
        _CHANNELS,
    )
    return state


def finish_state(state: Tensor, sums: Tensor, rows: float) -> tuple[Tensor, Tensor]:
    """Adds what the backward pass needs to `state`. Returns the gradients of the weight and the bias."""
    channels, sums = state.shape[1], _of_all_ranks(sums)
    for_weight, for_bias = state.new_empty(channels), state.new_empty(channels)
    _finish_state[(triton.cdiv(channels, _CHANNELS),)](
        state, sums, len(sums), float(rows), float(rank_count()), for_weight, for_bias, channels, _CHANNELS
    )
    return for_weight, for_bias


def apply(values: Tensor, state: Tensor, dtype: torch.dtype) -> Tensor:
    return _map(values, None, state, dtype)


def input_gradient(values: Tensor, gradient: Tensor, state: Tensor) -> Tensor:
    return _map(values, gradient, state, values.dtype)


def _of_all_ranks(sums: Tensor) -> Tensor:
    return sums if rank_count() == 1 else sum_over_ranks(sums.sum(dim=0, keepdim=True))


def _tiling(values: Tensor) -> tuple[int, dict[str, Any]]:
    rows, channels = values.shape
    height = max(1, _TILE // padded(channels))
    return triton.cdiv(rows, height), {"rows": rows, "WIDTH": channels, "HEIGHT": height}


def _sums(values: Tensor, gradient: Tensor | None, state: Tensor | None) -> Tensor:
    tiles, shape = _tiling(values)
    sums = values.new_empty((programs(tiles, 2), 2, values.shape[1]), dtype=torch.float32)
    _add_up[(len(sums),)](values, gradient, state, sums, **shape)
    return sums


def _map(values: Tensor, gradient: Tensor | None, state: Tensor, dtype: torch.dtype) -> Tensor:
    tiles, shape = _tiling(values)
    result = torch.empty_like(values, dtype=dtype)
    _elementwise[(tiles,)](values, gradient, state, result, **shape)
    return result


@triton.jit
def activated(values: tl.tensor, scale: tl.tensor, shift: tl.tensor) -> tl.tensor:
    return tl.maximum(values * scale + shift, 0.0, tl.PropagateNan.ALL)  # so that divergence shows


@triton.jit
def through_relu(gradient: tl.tensor, values: tl.tensor, scale: tl.tensor, shift: tl.tensor) -> tl.tensor:
    return tl.where(values * scale + shift > 0, gradient.to(tl.float32), 0.0)


@triton.jit
def load_state(state: tl.tensor, WIDTH: tl.constexpr, AXIS: tl.constexpr) -> tuple:
    """Scale, shift, slope and offset, to be repeated along AXIS."""
    return (
        tl.expand_dims(load_row(state, SCALE, WIDTH), AXIS),
        tl.expand_dims(load_row(state, SHIFT, WIDTH), AXIS),
        tl.expand_dims(load_row(state, SLOPE, WIDTH), AXIS),
        tl.expand_dims(load_row(state, OFFSET, WIDTH), AXIS),
    )


@triton.jit
def _add_up(
    values: tl.tensor,
    gradient: tl.tensor,
    state: tl.tensor,
    sums: tl.tensor,
    rows: tl.tensor,
    WIDTH: tl.constexpr,
    HEIGHT: tl.constexpr,
) -> None:
    first, second = (
        tl.zeros((HEIGHT, padded(WIDTH)), tl.float32),
        tl.zeros((HEIGHT, padded(WIDTH)), tl.float32),
    )
    for start in range(tl.program_id(0) * HEIGHT, rows, tl.num_programs(0) * HEIGHT):
        row = start + tl.arange(0, HEIGHT)
        value = load_rows(values, row, row < rows, WIDTH).to(tl.float32)
        term = value
        if gradient is not None:
            scale, shift, _slope, _offset = load_state(state, WIDTH, 0)
            term = through_relu(load_rows(gradient, row, row < rows, WIDTH), value, scale, shift)
        first += term
        second += term * value
    store_sums(sums, tl.sum(first, 0), tl.sum(second, 0), WIDTH)


@triton.jit
def _elementwise(
    values: tl.tensor,
    gradient: tl.tensor,
    state: tl.tensor,
    results: tl.tensor,
    rows: tl.tensor,
    WIDTH: tl.constexpr,
    HEIGHT: tl.constexpr,
) -> None:
    row = tl.program_id(0) * HEIGHT + tl.arange(0, HEIGHT)
    value = load_rows(values, row, row < rows, WIDTH).to(tl.float32)
    scale, shift, slope, offset = load_state(state, WIDTH, 0)
    if gradient is None:
        result = activated(value, scale, shift)
    else:
        passed = through_relu(load_rows(gradient, row, row < rows, WIDTH), value, scale, shift)
        result = scale * passed + slope * value + offset
    store_rows(results, row, row < rows, result, WIDTH)


@triton.jit
def _totals(sums: tl.tensor, parts: tl.tensor, channel: tl.tensor, width: tl.tensor) -> tuple:
    first, second = tl.zeros(channel.shape, tl.float64), tl.zeros(channel.shape, tl.float64)
    for start in range(0, parts, 512):
        part = start + tl.arange(0, 512)[:, None]
        address, real = (
            sums + part * 2 * width + channel[None, :],
            (part < parts) & (channel[None, :] < width),
        )
        first += tl.sum(tl.load(address, real, 0.0).to(tl.float64), 0)
        second += tl.sum(tl.load(address + width, real, 0.0).to(tl.float64), 0)
    return first, second


@triton.jit(do_not_specialize=["parts"])
def _start_state(
    state: tl.tensor,
    sums: tl.tensor,
    parts: tl.tensor,
    rows: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    running_mean: tl.tensor,
    running_variance: tl.tensor,
    momentum: tl.tensor,
    epsilon: tl.tensor,
    width: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    channel = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    real = channel < width
    mean, variance = (
        tl.load(running_mean + channel, real, 0.0),
        tl.load(running_variance + channel, real, 1.0),
    )
    if sums is not None:
        old_mean, old_variance = mean, variance
        total, squares = _totals(sums, parts, channel, width)
        mean = (total / rows).to(tl.float32)
        variance = tl.maximum(((squares - total * total / rows) / rows).to(tl.float32), 0.0)
        unbiased = variance * rows / tl.maximum(rows - 1, 1.0)
        tl.store(running_mean + channel, old_mean + momentum * (mean - old_mean), real)
        tl.store(running_variance + channel, old_variance + momentum * (unbiased - old_variance), real)
    precision = 1 / tl.sqrt_rn(variance + epsilon)
    scale = tl.load(weight + channel, real, 0.0) * precision
    tl.store(state + SCALE * width + channel, scale, real)
    tl.store(state + SHIFT * width + channel, tl.load(bias + channel, real, 0.0) - mean * scale, real)
    tl.store(state + MEAN * width + channel, mean, real)
    tl.store(state + PRECISION * width + channel, precision, real)


@triton.jit(do_not_specialize=["parts"])
def _finish_state(
    state: tl.tensor,
    sums: tl.tensor,
    parts: tl.tensor,
    rows: tl.tensor,
    ranks: tl.tensor,
    weight_gradient: tl.tensor,
    bias_gradient: tl.tensor,
    width: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    channel = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    real = channel < width
    mean = tl.load(state + MEAN * width + channel, real, 0.0)
    precision = tl.load(state + PRECISION * width + channel, real, 0.0)
    total, products = _totals(sums, parts, channel, width)
    for_weight = ((products - mean * total) * precision / ranks).to(tl.float32)
    for_bias = (total / ranks).to(tl.float32)
    share = tl.load(state + SCALE * width + channel, real, 0.0) / rows
    slope = -share * precision * for_weight
    tl.store(state + SLOPE * width + channel, slope, real)
    tl.store(state + OFFSET * width + channel, -share * for_bias - slope * mean, real)
    tl.store(weight_gradient + channel, for_weight, real)
    tl.store(bias_gradient + channel, for_bias, real)
