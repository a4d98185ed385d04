"""BatchNorm, ReLU and max-pooling on the CPU, in as few passes over memory as they allow.

The plain twin is torch's own layers, in `NormRelu`. Values are contiguous float32 or bfloat16, in G groups
of K rows of C channels; K = 1 means no pooling. Sums are in float64 and do not depend on the thread count.

Each pass is two calls, the sums and the rest, so that several processes can add up their sums in between.
"""

import math

import numba
import numpy as np

from ohda.kernels.bfloat16 import narrowed, widened

_PARTS = 32  # at most; threads share them out
_ROWS_SIDE_BY_SIDE = 8  # a row of 16 channels is too short a loop for vector instructions

# The rows of `state`, which has a column per channel. A value is normalised to value * SCALE + SHIFT, and
# value * SLOPE + OFFSET is the gradient that it gets from its share in the mean and the variance.
_SCALE, _SHIFT, _SLOPE, _OFFSET, _MEAN, _PRECISION = range(6)

_inner = numba.extending.register_jitable
_parallel = numba.njit(cache=True, parallel={"numpy": False, "setitem": False, "reduction": False})


@_parallel
def moments(groups: np.ndarray) -> np.ndarray:
    """The (2, C) sums of the values and of their squares."""
    parts = _parts(groups, groups.shape[2])
    sums = np.zeros((len(parts), 2, parts.shape[2]))
    for part in numba.prange(len(parts)):
        _add_moments(parts[part], sums[part])
    return _by_channel(sums, groups.shape[2])


@_parallel
def forward(
    groups: np.ndarray,
    totals: np.ndarray,
    rows: int,
    weight: np.ndarray,
    bias: np.ndarray,
    running_mean: np.ndarray,
    running_variance: np.ndarray,
    momentum: float,
    epsilon: float,
    training: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (G, C) result, then the pooled values and state for `backward`.

    In training, `totals` are the `moments` of `rows` rows, and update the running statistics.
    """
    count, size, channels = groups.shape
    state = np.zeros((6, channels))
    for c in range(channels):
        mean, variance = np.float64(running_mean[c]), np.float64(running_variance[c])
        if training:
            mean = totals[0, c] / rows
            variance = max(totals[1, c] / rows - mean * mean, np.float64(0))
            running_mean[c] += momentum * (mean - running_mean[c])
            running_variance[c] += momentum * (variance * rows / max(rows - 1, 1) - running_variance[c])
        state[_MEAN, c], state[_PRECISION, c] = mean, 1 / math.sqrt(variance + epsilon)
        state[_SCALE, c] = weight[c] * state[_PRECISION, c]
        state[_SHIFT, c] = bias[c] - mean * state[_SCALE, c]

    # Scaling and ReLU keep or reverse the order of values, so pooling can come first.
    pooled = groups.reshape(-1, channels) if size == 1 else np.empty((count, channels), groups.dtype)
    if size > 1:
        split = math.gcd(count, _PARTS)
        sources, targets = groups.reshape(split, -1, size, channels), pooled.reshape(split, -1, channels)
        scale = _tiled(state, channels)[_SCALE]
        for part in numba.prange(split):
            _pool(sources[part], targets[part], scale)
    result = np.empty((count, channels), groups.dtype)
    inputs, outputs = _parts(pooled, channels), _parts(result, channels)
    coefficients = _tiled(state, inputs.shape[2])
    for part in numba.prange(len(inputs)):
        _affine_relu(inputs[part], outputs[part], coefficients)
    return result, pooled, state


@_parallel
def parameter_gradients(pooled: np.ndarray, state: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The (2, C) gradients of the weight and the bias, from the result's (G, C) gradient."""
    channels = pooled.shape[1]
    inputs, incoming = _parts(pooled, channels), _parts(gradient, channels)
    sums, coefficients = np.zeros((len(inputs), 2, inputs.shape[2])), _tiled(state, inputs.shape[2])
    for part in numba.prange(len(inputs)):
        _add_gradients(inputs[part], incoming[part], sums[part], coefficients)
    totals, result = _by_channel(sums, channels), np.empty((2, channels), np.float32)
    for c in range(channels):
        result[0, c] = (totals[1, c] - state[_MEAN, c] * totals[0, c]) * state[_PRECISION, c]
        result[1, c] = totals[0, c]
    return result


@_parallel
def backward(
    groups: np.ndarray,
    pooled: np.ndarray,
    state: np.ndarray,
    gradient: np.ndarray,
    totals: np.ndarray,
    rows: int,
) -> np.ndarray:
    """The gradient of the values in training. `totals` are the `parameter_gradients` of `rows` rows."""
    count, size, channels = groups.shape
    for c in range(channels):
        share = state[_SCALE, c] / rows
        state[_SLOPE, c] = -share * state[_PRECISION, c] * totals[0, c]
        state[_OFFSET, c] = -share * totals[1, c] - state[_SLOPE, c] * state[_MEAN, c]

    result = np.empty((count, size, channels), groups.dtype)
    if size == 1:
        inputs, incoming = _parts(pooled, channels), _parts(gradient, channels)
        outputs, coefficients = _parts(result, channels), _tiled(state, inputs.shape[2])
        for part in numba.prange(len(inputs)):
            _input_gradient(inputs[part], incoming[part], outputs[part], coefficients)
    else:
        split, coefficients = math.gcd(count, _PARTS), _tiled(state, channels)
        sources, targets = (
            groups.reshape(split, -1, size, channels),
            result.reshape(split, -1, size, channels),
        )
        picks, arriving = pooled.reshape(split, -1, channels), gradient.reshape(split, -1, channels)
        for part in numba.prange(split):
            _pooled_gradient(sources[part], picks[part], arriving[part], targets[part], coefficients)
    return result


@_inner
def _parts(values: np.ndarray, channels: int) -> np.ndarray:
    """(parts, rows, W), where a row holds W / C of the original ones."""
    width = channels * math.gcd(values.size // channels, _ROWS_SIDE_BY_SIDE)
    return values.reshape(math.gcd(values.size // width, _PARTS), -1, width)


@_inner
def _tiled(state: np.ndarray, width: int) -> np.ndarray:
    tiled, channels = np.empty((4, width), np.float32), state.shape[1]
    for row in range(4):
        for start in range(0, width, channels):
            for c in range(channels):
                tiled[row, start + c] = state[row, c]
    return tiled


@_inner
def _by_channel(sums: np.ndarray, channels: int) -> np.ndarray:
    totals = np.zeros((2, channels))
    for part in range(len(sums)):
        for start in range(0, sums.shape[2], channels):
            first, second = sums[part, 0, start:], sums[part, 1, start:]
            for c in range(channels):
                totals[0, c] += first[c]
                totals[1, c] += second[c]
    return totals


@_inner
def _add_moments(values: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = np.float64(widened(values[row, c]))
            sums[0, c] += value
            sums[1, c] += value * value


@_inner
def _affine_relu(values: np.ndarray, result: np.ndarray, coefficients: np.ndarray) -> None:
    scale, shift = coefficients[_SCALE], coefficients[_SHIFT]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = widened(values[row, c]) * scale[c] + shift[c]
            # NaN stays NaN, so divergence shows.
            result[row, c] = narrowed(np.float32(0) if value < 0 else value, result)


@_inner
def _through_relu(
    gradient: np.float32, value: np.float32, scale: np.float32, shift: np.float32
) -> np.float32:
    return gradient if value * scale + shift > 0 else np.float32(0)


@_inner
def _add_gradients(
    values: np.ndarray, gradient: np.ndarray, sums: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift = coefficients[_SCALE], coefficients[_SHIFT]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = widened(values[row, c])
            passed = np.float64(_through_relu(widened(gradient[row, c]), value, scale[c], shift[c]))
            sums[0, c] += passed
            sums[1, c] += passed * value


@_inner
def _input_gradient(
    values: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift = coefficients[_SCALE], coefficients[_SHIFT]
    slope, offset = coefficients[_SLOPE], coefficients[_OFFSET]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = widened(values[row, c])
            passed = _through_relu(widened(gradient[row, c]), value, scale[c], shift[c])
            result[row, c] = narrowed(scale[c] * passed + slope[c] * value + offset[c], result)


@_inner
def _pool(groups: np.ndarray, result: np.ndarray, scale: np.ndarray) -> None:
    for group in range(len(groups)):
        for c in range(len(scale)):
            result[group, c] = groups[group, 0, c]
        for k in range(1, groups.shape[1]):
            for c in range(len(scale)):
                value, best = groups[group, k, c], result[group, c]
                result[group, c] = value if (widened(value) - widened(best)) * scale[c] > 0 else best


@_inner
def _pooled_gradient(
    groups: np.ndarray, pooled: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift = coefficients[_SCALE], coefficients[_SHIFT]
    slope, offset = coefficients[_SLOPE], coefficients[_OFFSET]
    unclaimed = np.empty(len(scale), np.float32)
    for group in range(len(groups)):
        for c in range(len(scale)):
            arriving, best = widened(gradient[group, c]), widened(pooled[group, c])
            unclaimed[c] = scale[c] * _through_relu(arriving, best, scale[c], shift[c])
        for k in range(groups.shape[1]):
            for c in range(len(scale)):
                value, waiting = widened(groups[group, k, c]), unclaimed[c]
                claimed = waiting if value == widened(pooled[group, c]) else np.float32(0)
                unclaimed[c] = waiting - claimed
                result[group, k, c] = narrowed(claimed + slope[c] * value + offset[c], result)
