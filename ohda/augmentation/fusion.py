"""What becomes of depth frames when they are fused into one surface, by someone who stops too soon."""

from dataclasses import replace

import numba
import numpy as np
from scipy.spatial.transform import Rotation

from ohda.augmentation.flaws import waves
from ohda.geometry.cells import one_per_cell
from ohda.geometry.scene import Scene
from ohda.params.vss import Fusion

_RIM_WAVELENGTHS = (0.8, 5.0)
_PATCH_WAVELENGTHS = (0.3, 1.2)
_RIPPLE_WAVELENGTHS = (0.12, 0.5)
_CROPPED_SHARES = (0.05, 0.35)
_SUPPORT_CELL = 0.09
_ROUGHNESS_CELL = 0.14
_ROUGH = 0.016  # a mesh is simplified where it is flatter than this


def fuse(scan: Scene, settings: Fusion, floor: float, rng: np.random.Generator) -> Scene:
    """Every box is kept, as in `scan`. `floor` is a height."""
    if not len(scan.points):
        return scan
    kept = _covered(scan.points, settings, floor, rng) & _returned(scan, settings.dark, rng)
    scan = scan.select_points(np.flatnonzero(kept)) if kept.any() else scan

    cell = _draw(settings.smoothing, rng)
    scan = replace(scan, points=_smoothed(np.ascontiguousarray(scan.points, np.float32), cell)[0])
    # The two sides of a board have merged into one sheet, which must not be twice as dense as a wall.
    scan = scan.select_points(one_per_cell(scan.points, cell / 2))
    # Legs and rims have less surface around them than a wall has, and are lost first.
    _, support = _smoothed(scan.points, _SUPPORT_CELL)
    needed = _draw(settings.erosion, rng) * (1 + 0.5 * _field(scan.points, _PATCH_WAVELENGTHS, rng))
    scan = scan.select_points(np.flatnonzero(support >= needed * np.median(support)))
    if not len(scan.points):
        return scan
    middle, flat_kept = scan.points.mean(axis=0), _draw(settings.flat_kept, rng)
    chance = np.interp(_roughness(scan.points), (0, _ROUGH), (flat_kept, 1))
    scan = scan.select_points(np.flatnonzero(rng.random(len(chance)) < chance))

    ripple = _draw(settings.ripple, rng) * waves(scan.points, 6, _RIPPLE_WAVELENGTHS, rng)
    tilt = Rotation.from_rotvec([*rng.normal(0, settings.tilt, 2), 0], degrees=True).as_matrix()
    points = (scan.points - middle) @ tilt.T.astype(np.float32) + middle + (ripple[:3] + ripple[3:]).T
    return replace(scan, points=points.astype(np.float32))


def _covered(points: np.ndarray, settings: Fusion, floor: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of the part of the room that the camera was pointed at."""
    plan = points * np.array([1, 1, 0.3], np.float32)
    kept = points[:, 2] < floor + _draw(settings.top, rng) + 0.25 * _field(plan, _RIM_WAVELENGTHS, rng)
    for _ in range(rng.binomial(2, settings.cropped)):
        bearing = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.3)
        out = points[:, :2] @ np.array([np.cos(bearing), np.sin(bearing)], np.float32)
        out += 0.2 * _field(plan, _RIM_WAVELENGTHS, rng)
        kept &= out < np.quantile(out[::8], 1 - rng.uniform(*_CROPPED_SHARES))
    return kept


def _returned(scan: Scene, dark: float, rng: np.random.Generator) -> np.ndarray:
    """A mask without large patches of the objects that are black or shiny."""
    count = len(scan.boxes)
    limits = np.where(rng.random(count) < dark, rng.uniform(0.1, 1.2, count), np.inf)
    limits = np.append(limits, [np.inf, np.inf])  # the two negative instance marks index it from its end
    return _field(scan.points, _PATCH_WAVELENGTHS, rng) < limits[scan.instance]


def _roughness(points: np.ndarray) -> np.ndarray:
    """For each point, how far those of its cell lie from a plane, as a standard deviation."""
    cells, local = np.divmod(points - points.min(axis=0), _ROUGHNESS_CELL)
    _, cell, counts = np.unique(
        cells.astype(np.int64) @ [1 << 40, 1 << 20, 1], return_inverse=True, return_counts=True
    )
    centred = [values - (np.bincount(cell, values) / counts)[cell] for values in local.T]
    spread = np.array([[np.bincount(cell, a * b) / counts for a in centred] for b in centred])
    return np.sqrt(np.abs(np.linalg.eigvalsh(spread.T)[:, 0]))[cell]


def _draw(span: list[float], rng: np.random.Generator) -> float:
    return rng.uniform(span[0], span[1])


def _field(points: np.ndarray, wavelengths: tuple[float, float], rng: np.random.Generator) -> np.ndarray:
    """Smooth noise, with a standard deviation of 1."""
    return waves(points, 8, wavelengths, rng).sum(axis=0) / 2


@numba.njit(cache=True, fastmath=True)
def _smoothed(points: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Each point moved to the mean of those around it, and their weight, by way of a grid's nodes."""
    size = 16
    while size <= 8 * len(points):
        size *= 2
    keys, numbers = np.empty(8 * len(points), np.int64), np.zeros(size, np.int32)  # a hash table of nodes
    sums = np.zeros((8 * len(points) + 1, 4))
    nodes, weights = np.empty((len(points), 8), np.int32), np.empty((len(points), 8), np.float32)
    count = 0
    for index in range(len(points)):
        for corner in range(8):
            key, weight = 0, 1.0
            for axis in range(3):
                place = points[index, axis] / cell
                node = int(np.floor(place)) + (corner >> axis & 1)
                key, weight = (key << 21) + node, weight * (1 - abs(place - node))
            slot = ((key ^ (key >> 31)) * 0x2545F4914F6CDD1D >> 32) & (size - 1)
            while numbers[slot] and keys[numbers[slot] - 1] != key:
                slot = (slot + 1) & (size - 1)
            if not numbers[slot]:
                keys[count], count = key, count + 1
                numbers[slot] = count
            nodes[index, corner], weights[index, corner] = numbers[slot], weight
            for axis in range(3):
                sums[numbers[slot], axis] += weight * points[index, axis]
            sums[numbers[slot], 3] += weight

    gathered = np.zeros((len(points), 4))
    for index in range(len(points)):
        for corner in range(8):
            for column in range(4):
                gathered[index, column] += weights[index, corner] * sums[nodes[index, corner], column]
    return (gathered[:, :3] / gathered[:, 3:]).astype(np.float32), gathered[:, 3]
