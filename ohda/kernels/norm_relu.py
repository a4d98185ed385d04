"""The passes over memory that BatchNorm, ReLU and max-pooling need on the CPU, and no others.

Their plain twin is torch's own layers, in `NormRelu`. Arrays are float32 and contiguous: R rows,
or G groups of K rows, of C channels. Sums are in float64 and do not depend on the number of threads.
"""

import math

import numba
import numpy as np

from ohda.kernels.batches import run_scenes

_PARTS = 32  # at most; threads share them out
_ROWS_SIDE_BY_SIDE = 8  # a row of 16 channels is too short a loop for vector instructions


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and biased variance of each channel of (R, C) values."""
    parts = _parts(values)
    sums = np.zeros((len(parts), 2, parts.shape[2]))
    run_scenes(_add_moments, _add_moments_parallel, parts, sums)
    mean, square = _by_channel(sums, values) / len(values)
    return mean, np.maximum(square - mean**2, 0)


def affine_relu(values: np.ndarray, scale: np.ndarray, shift: np.ndarray) -> np.ndarray:
    parts, result = _parts(values), np.empty_like(values)
    run_scenes(_affine_relu, _affine_relu_parallel, parts, _parts(result), extra=_tiled(parts, scale, shift))
    return result


def gradient_sums(
    values: np.ndarray, gradient: np.ndarray, scale: np.ndarray, shift: np.ndarray
) -> np.ndarray:
    """(2, C): the sums of g and of g * values, g being the gradient that `affine_relu` lets through."""
    parts = _parts(values)
    sums = np.zeros((len(parts), 2, parts.shape[2]))
    extra = _tiled(parts, scale, shift)
    run_scenes(_add_gradients, _add_gradients_parallel, parts, _parts(gradient), sums, extra=extra)
    return _by_channel(sums, values)


def input_gradient(values: np.ndarray, gradient: np.ndarray, *coefficients: np.ndarray) -> np.ndarray:
    """scale * g + slope * values + offset, for the coefficients (scale, shift, slope, offset)."""
    parts, result = _parts(values), np.empty_like(values)
    extra = _tiled(parts, *coefficients)
    run_scenes(
        _input_gradient, _input_gradient_parallel, parts, _parts(gradient), _parts(result), extra=extra
    )
    return result


def extremes(groups: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """(G, C): the values of (G, K, C) that are largest once scaled, so that pooling can come first."""
    result = np.empty_like(groups[:, 0])
    sign = np.where(scale < 0, np.float32(-1), np.float32(1))
    run_scenes(_extremes, _extremes_parallel, _split(groups), _split(result), extra=(sign,))
    return result


def pooled_input_gradient(
    groups: np.ndarray, pooled: np.ndarray, gradient: np.ndarray, *coefficients: np.ndarray
) -> np.ndarray:
    """`input_gradient` for (G, K, C) values, where g reaches only the first that `extremes` pooled."""
    result = np.empty_like(groups)
    batches = map(_split, (groups, pooled, gradient, result))
    run_scenes(
        _pooled_gradient, _pooled_gradient_parallel, *batches, extra=(np.array(coefficients, np.float32),)
    )
    return result


def _split(array: np.ndarray) -> np.ndarray:
    return array.reshape(math.gcd(len(array), _PARTS), -1, *array.shape[1:])


def _parts(rows: np.ndarray) -> np.ndarray:
    return _split(rows.reshape(len(rows) // math.gcd(len(rows), _ROWS_SIDE_BY_SIDE), -1))


def _tiled(parts: np.ndarray, *coefficients: np.ndarray) -> tuple[np.ndarray]:
    return (np.tile(np.array(coefficients, np.float32), parts.shape[2] // len(coefficients[0])),)


def _by_channel(sums: np.ndarray, values: np.ndarray) -> np.ndarray:
    return sums.sum(axis=0).reshape(2, -1, values.shape[1]).sum(axis=1)


@numba.njit(cache=True)
def _add_moments(values: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = np.float64(values[row, c])
            sums[0, c] += value
            sums[1, c] += value * value


@numba.njit(cache=True)
def _affine_relu(values: np.ndarray, result: np.ndarray, coefficients: np.ndarray) -> None:
    scale, shift = coefficients[0], coefficients[1]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            value = values[row, c] * scale[c] + shift[c]
            result[row, c] = np.float32(0) if value < 0 else value  # NaN stays NaN, so divergence shows


@numba.extending.register_jitable
def _through_relu(
    gradient: np.float32, value: np.float32, scale: np.float32, shift: np.float32
) -> np.float32:
    return gradient if value * scale + shift > 0 else np.float32(0)


@numba.njit(cache=True)
def _add_gradients(
    values: np.ndarray, gradient: np.ndarray, sums: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift = coefficients[0], coefficients[1]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            passed = np.float64(_through_relu(gradient[row, c], values[row, c], scale[c], shift[c]))
            sums[0, c] += passed
            sums[1, c] += passed * values[row, c]


@numba.njit(cache=True)
def _input_gradient(
    values: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift, slope, offset = coefficients[0], coefficients[1], coefficients[2], coefficients[3]
    for row in range(len(values)):
        for c in range(values.shape[1]):
            passed = _through_relu(gradient[row, c], values[row, c], scale[c], shift[c])
            result[row, c] = scale[c] * passed + slope[c] * values[row, c] + offset[c]


@numba.njit(cache=True)
def _extremes(groups: np.ndarray, result: np.ndarray, sign: np.ndarray) -> None:
    for group in range(len(groups)):
        for c in range(len(sign)):
            result[group, c] = groups[group, 0, c]
        for k in range(1, groups.shape[1]):
            for c in range(len(sign)):
                value, best = groups[group, k, c], result[group, c]
                result[group, c] = value if value * sign[c] > best * sign[c] else best


@numba.njit(cache=True)
def _pooled_gradient(
    groups: np.ndarray, pooled: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    scale, shift, slope, offset = coefficients[0], coefficients[1], coefficients[2], coefficients[3]
    unclaimed = np.empty(len(scale), np.float32)
    for group in range(len(groups)):
        for c in range(len(scale)):
            unclaimed[c] = scale[c] * _through_relu(gradient[group, c], pooled[group, c], scale[c], shift[c])
        for k in range(groups.shape[1]):
            for c in range(len(scale)):
                value, waiting = groups[group, k, c], unclaimed[c]
                claimed = waiting if value == pooled[group, c] else np.float32(0)
                unclaimed[c] = waiting - claimed
                result[group, k, c] = claimed + slope[c] * value + offset[c]


@numba.njit(cache=True, parallel=True)
def _add_moments_parallel(values: np.ndarray, sums: np.ndarray) -> None:
    for part in numba.prange(len(values)):
        _add_moments(values[part], sums[part])


@numba.njit(cache=True, parallel=True)
def _affine_relu_parallel(values: np.ndarray, result: np.ndarray, coefficients: np.ndarray) -> None:
    for part in numba.prange(len(values)):
        _affine_relu(values[part], result[part], coefficients)


@numba.njit(cache=True, parallel=True)
def _add_gradients_parallel(
    values: np.ndarray, gradient: np.ndarray, sums: np.ndarray, coefficients: np.ndarray
) -> None:
    for part in numba.prange(len(values)):
        _add_gradients(values[part], gradient[part], sums[part], coefficients)


@numba.njit(cache=True, parallel=True)
def _input_gradient_parallel(
    values: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    for part in numba.prange(len(values)):
        _input_gradient(values[part], gradient[part], result[part], coefficients)


@numba.njit(cache=True, parallel=True)
def _extremes_parallel(groups: np.ndarray, result: np.ndarray, sign: np.ndarray) -> None:
    for part in numba.prange(len(groups)):
        _extremes(groups[part], result[part], sign)


@numba.njit(cache=True, parallel=True)
def _pooled_gradient_parallel(
    groups: np.ndarray, pooled: np.ndarray, gradient: np.ndarray, result: np.ndarray, coefficients: np.ndarray
) -> None:
    for part in numba.prange(len(groups)):
        _pooled_gradient(groups[part], pooled[part], gradient[part], result[part], coefficients)
