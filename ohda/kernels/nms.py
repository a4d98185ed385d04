"""Greedy non-maximum suppression."""

from typing import Any

import numba
import numpy as np

from ohda.kernels.batches import check_rows, native
from ohda.kernels.box_iou import box_iou_plain, overlap


def nms(
    boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, valid: np.ndarray, threshold: float
) -> np.ndarray:
    """(B, K, 7) boxes with (B, K) scores, integer labels and validity to the (B, K) mask of survivors.

    From the best score down, ties to the lowest index, a survivor removes the boxes of its label whose
    axis-aligned hull has an IoU above `threshold` with its own. Invalid boxes take no part.
    """
    check_candidates(boxes, scores, labels, valid)
    keep = np.array(valid, np.bool_, order="C")
    _suppress(
        _hulls(boxes), native(_ranking(scores), np.int64), native(labels, np.int64), keep, float(threshold)
    )
    return keep


def nms_plain(
    boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, valid: np.ndarray, threshold: float
) -> np.ndarray:
    keep = np.zeros(scores.shape, np.bool_)
    for scene, (hulls, order) in enumerate(zip(_hulls(boxes), _ranking(scores), strict=True)):
        for box in order[valid[scene, order]]:
            rivals = hulls[keep[scene] & (labels[scene] == labels[scene, box])]
            keep[scene, box] = not (box_iou_plain(hulls[[box]], rivals) > threshold).any()
    return keep


def check_candidates(boxes: Any, *fields: Any) -> None:
    check_rows(7, boxes)
    if any(field.shape != boxes.shape[:2] for field in fields):
        raise ValueError(f"scores, labels and valid must each be shaped {tuple(boxes.shape[:2])}")


def _ranking(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores.astype(np.float64), axis=1, kind="stable")


def _hulls(boxes: np.ndarray) -> np.ndarray:
    hulls = np.array(boxes, np.float64, order="C")
    cos, sin = np.abs(np.cos(hulls[..., 6:])), np.abs(np.sin(hulls[..., 6:]))
    hulls[..., 3:5] = cos * hulls[..., [3, 4]] + sin * hulls[..., [4, 3]]
    hulls[..., 6] = 0
    return hulls


@numba.njit(cache=True, nogil=True)
def _suppress(
    hulls: np.ndarray, ranking: np.ndarray, labels: np.ndarray, keep: np.ndarray, threshold: float
) -> None:
    for scene in range(len(hulls)):
        for rank in range(ranking.shape[1]):
            box = ranking[scene, rank]
            if not keep[scene, box]:
                continue
            a = hulls[scene, box]
            for later in range(rank + 1, ranking.shape[1]):
                rival = ranking[scene, later]
                if keep[scene, rival] & (labels[scene, rival] == labels[scene, box]):
                    b = hulls[scene, rival]
                    shared = 1.0
                    for axis in range(3):
                        shared *= overlap(b[axis] - a[axis], a[axis + 3], b[axis + 3])
                    union = a[3] * a[4] * a[5] + b[3] * b[4] * b[5] - shared
                    keep[scene, rival] = not (shared > 0 and shared > threshold * union)
