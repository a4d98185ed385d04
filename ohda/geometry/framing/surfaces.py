"""The surfaces of a scan of unknown size and pose, and the three directions that most of them face."""

from typing import NamedTuple

import numpy as np

from ohda.geometry.boxes import level_axes
from ohda.geometry.cells import one_per_cell
from ohda.geometry.frame import Frame
from ohda.geometry.room_scan import quantiles
from ohda.runtime.errors import OhdaError
from ohda.runtime.seeds import random_stream

_MOST_POINTS = 2_000_000
_MOST_PATCHES = 12_000
_NEIGHBOURS = 16
_STRAY = 3.0  # times the usual distance to the neighbours
_ROUGH = 0.15  # a flat patch's variance along its normal, over the next smallest
_USUALLY_FLAT, _FEWEST_FLAT = 0.4, 0.1  # shares of the patches
_CANDIDATES = 400
_ALONG, _ACROSS = np.cos(np.radians(12)), np.sin(np.radians(12))


class Surfaces(NamedTuple):
    """Small patches, spread evenly over the scan's area, so that counting them measures it."""

    points: np.ndarray  # (N, 3)
    normals: np.ndarray  # (N, 3) of either sign; zero where the patch is not flat
    spacing: float  # the usual radius of a patch


def find_surfaces(scan: np.ndarray, middle: np.ndarray) -> tuple[Surfaces, float]:
    """The surfaces around `middle`, and how many of the file's units one of theirs is."""
    rng = random_stream("surfaces")
    if len(scan) > _MOST_POINTS:
        scan = scan[np.sort(rng.integers(len(scan), size=_MOST_POINTS))]
    scale = float(np.ptp(quantiles(scan, [0.05, 0.95]), axis=0).max())
    if not scale:
        raise OhdaError("nearly all the scan's points lie at one spot. Export it again.")
    points = Frame(np.eye(3), middle, 1 / scale).points_in(scan)
    sample = points[rng.integers(len(points), size=20_000)]
    # Lots go by a point's place in the file, so that a rounded copy gets nearly the same patches.
    lots = rng.random(len(points))
    for coarseness in (1, 2.5):  # a noisy scan is flat only in larger patches
        spread = _evenly(points, sample, coarseness)
        surfaces = _patches(points[spread], np.argsort(lots[spread])[:_MOST_PATCHES])
        if surfaces.normals.any(axis=1).mean() > _USUALLY_FLAT:
            break
    return surfaces, scale


def _patches(points: np.ndarray, chosen: np.ndarray) -> Surfaces:
    """Around the `chosen` points, unless they are strays."""
    from scipy.spatial import KDTree  # a third of a second, which a scan taken as it is never pays

    tree = KDTree(points, balanced_tree=False)
    distances, neighbours = tree.query(points[chosen], range(1, min(_NEIGHBOURS, len(points)) + 1))
    spacing = float(np.median(distances[:, -1]))
    near = distances[:, -1] <= _STRAY * spacing
    patches = points[neighbours[near]].astype(np.float64)
    patches -= patches.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)
    flat = variances[:, :1] < _ROUGH * variances[:, 1:2]
    return Surfaces(points[chosen[near]].astype(np.float64), directions[:, :, 0] * flat, spacing)


def _evenly(points: np.ndarray, sample: np.ndarray, coarseness: float) -> np.ndarray:
    """Indices of a point per cell, in a grid that turns and grows with the scan, whatever the file's axes."""
    centre = np.zeros(3)
    for _ in range(3):
        distance = np.linalg.norm(sample - centre, axis=1)
        near = sample[distance <= 3 * np.median(distance)].astype(np.float64)
        centre = near.mean(axis=0)
    axes = np.linalg.eigh(np.cov(near.T))[1]
    axes *= np.where((((near - centre) @ axes) ** 3).sum(axis=0) < 0, -1, 1)
    thickness, width, length = np.sort(np.ptp(np.percentile(near @ axes, [5, 95], axis=0), axis=0))
    cell = max(thickness / 40, np.sqrt(width * length) / 400, length / 1000, 1e-6)
    return one_per_cell((points - centre) @ axes, cell * coarseness)


def main_axes(normals: np.ndarray) -> np.ndarray:
    """(3, 3), a direction in each row: the commonest normal, and the commonest right angle around it."""
    flat = normals[normals.any(axis=1)]
    if len(flat) < _FEWEST_FLAT * len(normals):
        raise OhdaError("the scan has no flat surface, as every room has. Check its x, y and z columns.")
    candidates = flat[:_CANDIDATES]
    first = candidates[np.count_nonzero(np.abs(candidates @ flat.T) > _ALONG, axis=1).argmax()]
    for _ in range(2):
        first = plumbed(first, normals)
    second = wall_direction(first, normals)
    return np.stack([first, second, np.cross(first, second)])


def plumbed(up: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The direction near `up` along which floors face best, and which walls face least."""
    for tolerance in np.radians([12, 8, 5, 5]):
        cosine = np.abs(normals @ up)
        floors, walls = normals[cosine > np.cos(tolerance)], normals[cosine < np.sin(tolerance)]
        best = np.linalg.eigh(floors.T @ floors - walls.T @ walls + np.outer(up, up))[1][:, -1]
        up = best if best @ up > 0 else -best
    return up


def wall_direction(up: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """A direction across `up`, such that most walls lie along it or at a right angle to it."""
    east, north, _ = level_axes(up)
    walls = normals[(np.abs(normals @ up) < _ACROSS) & normals.any(axis=1)]
    # Four times the angle is the same for all four walls of a room.
    angles = 4 * np.arctan2(walls @ north, walls @ east)
    tried = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    peak = tried[np.exp(8 * np.cos(angles - tried[:, None])).sum(axis=1).argmax()]
    for _ in range(3):
        peak += np.angle(np.exp(8 * np.cos(angles - peak) + 1j * (angles - peak)).sum())
    return np.cos(peak / 4) * east + np.sin(peak / 4) * north


def level_heights(surfaces: Surfaces, up: np.ndarray) -> np.ndarray:
    """The ascending heights of the level patches."""
    return np.sort(surfaces.points[np.abs(surfaces.normals @ up) > np.cos(np.radians(20))] @ up)


def find_floor(surfaces: Surfaces, up: np.ndarray) -> float:
    """The height of the lowest level that has a fair share of the largest one's area."""
    heights = level_heights(surfaces, up)
    if not len(heights):
        return float((surfaces.points @ up).min())
    areas = np.searchsorted(heights, heights + surfaces.spacing, "right") - np.arange(len(heights))
    start = np.argmax(areas >= areas.max() / 4)
    return float(np.median(heights[start : np.searchsorted(heights, heights[start] + 2 * surfaces.spacing)]))
