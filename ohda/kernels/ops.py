"""The kernels on torch tensors. Each means what its numpy namesake does, and none has a gradient.

CUDA tensors go to Triton, with no host synchronisation, and all others to numba on the host. They are
registered as operators so that torch.compile keeps them in one graph.
"""

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ohda.kernels.ball_query import ball_query as _host_ball_query
from ohda.kernels.box_iou import box_iou as _host_box_iou
from ohda.kernels.nms import nms as _host_nms
from ohda.kernels.points_in_boxes import count_points_in_boxes as _host_count_points_in_boxes
from ohda.kernels.three_nearest import three_nearest as _host_three_nearest
from ohda.runtime.progress import say


def ball_query(points: Tensor, centres: Tensor, radius: float, count: int) -> Tensor:
    """(B, N, 3) and (B, M, 3) to (B, M, count) int32."""
    return torch.ops.ohda.ball_query(_float32(points), _float32(centres), radius, count)


def three_nearest(queries: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """(B, Q, 3) and (B, N, 3) to (B, Q, 3) int32 indices and float32 distances."""
    return torch.ops.ohda.three_nearest(_float32(queries), _float32(points))


def box_iou(first: Tensor, second: Tensor) -> Tensor:
    """(N, 7) and (M, 7) to (N, M) float32, or the same with a leading batch axis."""
    if first.ndim == second.ndim == 2:
        return box_iou(first[None], second[None])[0]
    return torch.ops.ohda.box_iou(_at_least_float32(first), _at_least_float32(second))


def nms(boxes: Tensor, scores: Tensor, labels: Tensor, valid: Tensor, threshold: float) -> Tensor:
    """(B, K, 7) and three (B, K) to (B, K) bool."""
    return torch.ops.ohda.nms(_at_least_float32(boxes), _at_least_float32(scores), labels, valid, threshold)


def count_points_in_boxes(points: Tensor, boxes: Tensor) -> Tensor:
    """(B, N, 3) and (B, K, 7) to (B, K) int32."""
    return torch.ops.ohda.count_points_in_boxes(_float32(points), _float32(boxes))


def on_gpu(device: torch.device) -> bool:
    """Whether this device's tensors are worked on where they are, as a CUDA graph requires."""
    return device.type == "cuda" and _triton() is not None


def _float32(tensor: Tensor) -> Tensor:
    return tensor.detach().float()


def _at_least_float32(tensor: Tensor) -> Tensor:
    return tensor.detach() if tensor.dtype == torch.float64 else _float32(tensor)


@functools.cache
def _triton() -> ModuleType | None:
    try:
        return importlib.import_module("triton")
    except ImportError:
        say("Triton is not installed, so layers are not fused and searches run on the CPU, which is slower.")
        return None


def _to_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(array.astype(np.float32) if array.dtype == np.float64 else array).to(device)


# torch.library.custom_op would be shorter, but it imports the compiler on its first call and is slower.
_library = torch.library.Library("ohda", "DEF")


def _register(host: Callable[..., Any], schema: str, empty_result: Callable[..., Any]) -> None:
    name = host.__name__
    gpu_module = host.__module__.replace(".kernels.", ".kernels.gpu.")

    def run(*arguments: Any) -> Tensor | tuple[Tensor, ...]:
        device = arguments[0].device
        if on_gpu(device):
            with torch.cuda.device(device):
                return getattr(importlib.import_module(gpu_module), name)(*arguments)
        result = host(*(each.numpy(force=True) if isinstance(each, Tensor) else each for each in arguments))
        if isinstance(result, tuple):
            return tuple(_to_tensor(part, device) for part in result)
        return _to_tensor(result, device)

    _library.define(name + schema)
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"ohda::{name}", empty_result, lib=_library)


_register(
    _host_ball_query,
    "(Tensor points, Tensor centres, float radius, SymInt count) -> Tensor",
    lambda points, centres, radius, count: points.new_empty((*centres.shape[:2], count), dtype=torch.int32),
)
_register(
    _host_three_nearest,
    "(Tensor queries, Tensor points) -> (Tensor, Tensor)",
    lambda queries, points: (
        queries.new_empty(queries.shape, dtype=torch.int32),
        queries.new_empty(queries.shape),
    ),
)
_register(
    _host_box_iou,
    "(Tensor first, Tensor second) -> Tensor",
    lambda first, second: first.new_empty((*first.shape[:2], second.shape[1]), dtype=torch.float32),
)
_register(
    _host_nms,
    "(Tensor boxes, Tensor scores, Tensor labels, Tensor valid, float threshold) -> Tensor",
    lambda boxes, *_: boxes.new_empty(boxes.shape[:2], dtype=torch.bool),
)
_register(
    _host_count_points_in_boxes,
    "(Tensor points, Tensor boxes) -> Tensor",
    lambda points, boxes: boxes.new_empty(boxes.shape[:2], dtype=torch.int32),
)
