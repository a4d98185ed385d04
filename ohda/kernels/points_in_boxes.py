"""Which points lie in which boxes."""

import math
from typing import Any

import numba
import numpy as np

from ohda.kernels.batches import check_rows, native

SLACK = 1e-5
"""Metres. A point on a face is inside, whichever way float32 rounds it."""


def count_points_in_boxes(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(B, N, 3) points and (B, K, 7) boxes to (B, K) int32 counts."""
    check_points_and_boxes(points, boxes)
    counts = np.empty(boxes.shape[:2], np.int32)
    _count(native(points.transpose(0, 2, 1)), native(boxes), counts)
    return counts


def containing_box(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(N, 3) points and (K, 7) boxes to (N,) int16: the containing box with the nearest centre, or -1."""
    check_points_and_boxes(points[None], boxes[None])
    if len(boxes) > np.iinfo(np.int16).max:
        raise ValueError(f"{len(boxes)} boxes are too many for int16 indices")
    owners = np.full(len(points), -1, np.int16)
    _assign(native(points.T), native(boxes), np.full(len(points), np.inf, np.float32), owners)
    return owners


def count_points_in_boxes_plain(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    return _inside_plain(points, boxes).sum(axis=1, dtype=np.int32)


def containing_box_plain(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    owners = np.full(len(points), -1, np.int16)
    for point, inside in enumerate(_inside_plain(points, boxes)):
        if inside.any():
            squared = np.square(boxes[:, :3] - points[point]).sum(axis=1)
            owners[point] = np.where(inside, squared, np.inf).argmin()
    return owners


def check_points_and_boxes(points: Any, boxes: Any) -> None:
    check_rows(3, points)
    check_rows(7, boxes)
    if len(points) != len(boxes):
        raise ValueError(f"{len(points)} scenes of points need as many of boxes, not {len(boxes)}")


def _inside_plain(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(..., N, K) bool."""
    boxes = boxes.astype(np.float32)[..., None, :, :]
    x, y, z = np.moveaxis(points.astype(np.float32)[..., None, :] - boxes[..., :3], -1, 0)
    cos, sin = np.cos(boxes[..., 6]), np.sin(boxes[..., 6])
    local = np.stack([cos * x + sin * y, cos * y - sin * x, z], axis=-1)
    return (np.abs(local) <= boxes[..., 3:6] / 2 + SLACK).all(axis=-1)


@numba.extending.register_jitable
def _frame(box: np.ndarray) -> tuple:
    """Half sizes, cosine and sine."""
    half, slack = np.float32(0.5), np.float32(SLACK)
    cos, sin = math.cos(box[6]), math.sin(box[6])
    return box[3] * half + slack, box[4] * half + slack, box[5] * half + slack, cos, sin


@numba.extending.register_jitable
def _inside(x: float, y: float, z: float, frame: tuple) -> bool:
    half_x, half_y, half_z, cos, sin = frame
    return (abs(cos * x + sin * y) <= half_x) & (abs(cos * y - sin * x) <= half_y) & (abs(z) <= half_z)


@numba.njit(cache=True, nogil=True)
def _count(columns: np.ndarray, boxes: np.ndarray, counts: np.ndarray) -> None:
    for scene in range(len(boxes)):
        xs, ys, zs = columns[scene, 0], columns[scene, 1], columns[scene, 2]
        for k in range(boxes.shape[1]):
            box = boxes[scene, k]
            frame = _frame(box)
            count = np.int32(0)
            for i in range(len(xs)):
                count = np.int32(count + _inside(xs[i] - box[0], ys[i] - box[1], zs[i] - box[2], frame))
            counts[scene, k] = count


@numba.njit(cache=True, nogil=True)
def _assign(columns: np.ndarray, boxes: np.ndarray, nearest: np.ndarray, owners: np.ndarray) -> None:
    for k in range(len(boxes)):
        box = boxes[k]
        frame = _frame(box)
        centre_x, centre_y, centre_z = box[0], box[1], box[2]
        for i in range(len(owners)):
            x, y, z = columns[0, i] - centre_x, columns[1, i] - centre_y, columns[2, i] - centre_z
            squared, known, owner = x * x + y * y + z * z, nearest[i], owners[i]
            taken = _inside(x, y, z, frame) & (squared < known)
            nearest[i] = squared if taken else known
            owners[i] = np.int16(k) if taken else owner
