"""Making any scan look like those a detector is trained on: evenly dense, and the size of a room."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numba
import numpy as np

from ohda.geometry.cells import cell_populations, one_per_cell
from ohda.geometry.frame import Frame
from ohda.geometry.room_scan import MIN_POINTS, quantiles, refuse_sparse
from ohda.kernels.nms import nms
from ohda.runtime.errors import OhdaError
from ohda.runtime.seeds import random_stream

_SPACING, _CROWDED = 0.02, 0.5  # m; a scan is crowded if under this share of its points is that far apart
_HEIGHTS = (-0.5, 4.0)  # m above the floor. Beyond them are reflections and roofs
_STRAY_RADIUS, _COMPANY = 0.2, 5  # a stray has fewer points than this within so many metres
_ROOM_SIDE, _ROOM_AREA = 10.0, 60.0  # a scan within both is seen whole
_TILE, _OVERLAP = 7.0, 2.5  # m. The overlap holds a bed
_SEAM = 0.3  # m. Both tiles report a box this near their border, and NMS picks
_FLAT = 0.15  # m
_FEWEST_POINTS = 200


class Tile(NamedTuple):
    points: np.ndarray  # (N, 3) float32, shuffled
    core: np.ndarray  # (2, 2) the lowest and highest x and y of the part that no other tile answers for


def even_points(scan: np.ndarray, frame: Frame) -> np.ndarray:
    """The scan's points in `frame`, shuffled, and thinned where they crowd, as around a laser scanner."""
    points = frame.points_in(scan)
    refuse_sparse(len(points))
    # A scan that is even already keeps every point, so that its boxes do not depend on where cells fall.
    if len(thinned := one_per_cell(points, _SPACING)) < _CROWDED * len(points):
        points = points.take(thinned, axis=0)
    _shuffle(points, random_stream("detect").random(len(points)))
    if frame.found:
        points = points[~_strays(points) & (points[:, 2] > _HEIGHTS[0]) & (points[:, 2] < _HEIGHTS[1])]
    return points


@numba.njit(cache=True, nogil=True)
def _shuffle(points: np.ndarray, draws: np.ndarray) -> None:
    """Fisher and Yates's shuffle. NumPy's, on rows, takes longer than the network does on a GPU."""
    for row, draw in enumerate(draws):
        other = int(draw * (row + 1))
        for axis in range(3):
            points[row, axis], points[other, axis] = points[other, axis], points[row, axis]


def _strays(points: np.ndarray) -> np.ndarray:
    """The points with hardly a neighbour. Farthest-point sampling would pick them before any other."""
    from scipy.spatial import KDTree

    tree = KDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)
    usual = np.median(tree.query(points[:: len(points) // 1000 + 1], [_COMPANY])[0])
    radius = max(_STRAY_RADIUS, 3 * usual)
    strays = cell_populations(points, radius / math.sqrt(3)) < _COMPANY  # only these can be
    strays[strays] = tree.query(points[strays], [_COMPANY])[0][:, 0] > radius
    return strays


def tiles(points: np.ndarray) -> Iterator[Tile]:
    """A room whole, or a larger scan in overlapping squares. Bare floor is left out."""
    low, high = quantiles(points, [0.002, 0.998])
    sides = (high - low)[:2]
    if sides.max() <= _ROOM_SIDE and sides.prod() <= _ROOM_AREA:
        if high[2] - low[2] > _FLAT:
            yield Tile(points, np.array([[-np.inf] * 2, [np.inf] * 2]))
        return
    fullest = 0
    for across, strip in _strips(points, 0, low[0], high[0]):
        for along, square in _strips(strip, 1, low[1], high[1]):
            fullest = max(fullest, len(square))
            if len(square) >= _FEWEST_POINTS and np.ptp(quantiles(square, [0.01, 0.99])[:, 2]) > _FLAT:
                yield Tile(square, np.column_stack([across, along]))
    if fullest < MIN_POINTS:
        raise OhdaError(
            f"the scan is too sparse, with at most {fullest} points in a square of {_TILE:g} m."
            f" Export it with at least {MIN_POINTS} to a room."
        )


def _strips(
    points: np.ndarray, axis: int, low: float, high: float
) -> Iterator[tuple[tuple[float, float], np.ndarray]]:
    """Each strip's core along `axis`, and its points, still shuffled."""
    count = max(math.ceil((high - low - _OVERLAP) / (_TILE - _OVERLAP)), 1)
    borders = np.linspace(low + _OVERLAP / 2, high - _OVERLAP / 2, count + 1)
    borders[[0, -1]] = low, high
    order = np.argsort(points[:, axis])
    windows = [borders[:-1] - _OVERLAP / 2, borders[1:] + _OVERLAP / 2]
    starts, ends = np.searchsorted(points[order, axis], windows)
    borders[[0, -1]] = -np.inf, np.inf
    for number in range(count):
        inside = np.sort(order[starts[number] : ends[number]])
        yield (borders[number], borders[number + 1]), points.take(inside, axis=0)


def merged(boxes: np.ndarray, scores: np.ndarray, cores: np.ndarray, iou: float) -> np.ndarray:
    """Which (K, 7) boxes to keep, given their (K, C) class scores and their tiles' (K, 2, 2) cores."""
    keep = ((boxes[:, :2] >= cores[:, 0] - _SEAM) & (boxes[:, :2] <= cores[:, 1] + _SEAM)).all(axis=1)
    boxes, scores = boxes[None, keep], scores[None, keep]
    keep[keep] = nms(boxes, scores.sum(axis=2), scores.argmax(axis=2), keep[None, keep], iou)[0]
    return keep
