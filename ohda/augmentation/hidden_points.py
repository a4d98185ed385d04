"""Virtual scan simulation as DODA does it (Ding et al. 2022), by hidden-point removal (Katz et al. 2007)."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ohda.geometry.scene import BACKGROUND, FLOOR, Scene
from ohda.params.vss import HiddenPoints
from ohda.runtime.lazy_open3d import import_open3d

_CELL = 0.1
_MOST_ERODED_CELLS = 10
_FEWEST_POINTS = 10  # in a view
_SPARE_VIEWS = 5


def scan_by_hidden_points(room: Scene, settings: HiddenPoints, rng: np.random.Generator) -> Scene:
    """Every box is kept, even with no point left: `label_scan` decides about those."""
    points = room.points
    spots = free_cells(room)
    walls = points[room.instance == BACKGROUND]
    low, high = points[:, 2].min(), points[:, 2].max()
    height = rng.uniform((low + high) / 2, high)
    seen, views = np.zeros(len(points), bool), 0
    for _ in range(settings.views + _SPARE_VIEWS):
        camera = np.append(rng.choice(spots), height)
        gaze, offsets = rng.choice(walls if len(walls) else points) - camera, points - camera
        # A quarter of space: ahead of the camera, and below it if it looks down or else above it.
        in_view = np.flatnonzero((offsets[:, :2] @ gaze[:2] > 0) & (offsets[:, 2] * gaze[2] > 0))
        if len(in_view) >= _FEWEST_POINTS:
            seen[in_view[unhidden(offsets[in_view], settings.radius)]] = True
            views += 1
        if views == settings.views:
            break
    scene = room.select_points(np.flatnonzero(seen))
    jitter = rng.uniform(-settings.jitter, settings.jitter, scene.points.shape)
    return replace(scene, points=scene.points + jitter.astype(np.float32))


def unhidden(points: np.ndarray, radius: float) -> np.ndarray:
    """The ascending indices of the (N, 3) points that a camera at the origin sees."""
    if len(points) < _FEWEST_POINTS:
        return np.arange(0)
    open3d = import_open3d("vss.method: hidden_points")
    cloud = open3d.geometry.PointCloud(
        open3d.utility.Vector3dVector(np.ascontiguousarray(points, np.float64))
    )
    return np.sort(cloud.hidden_point_removal(np.zeros(3), radius)[1])


def free_cells(room: Scene) -> np.ndarray:
    """The (M, 2) middles of cells of bare floor, away from other things if the room has space for that."""
    origin = room.points[:, :2].min(axis=0)
    cells = ((room.points[:, :2] - origin) / _CELL).astype(np.intp)
    sampled = np.zeros(cells.max(axis=0) + 1, bool)
    sampled[cells[:, 0], cells[:, 1]] = True
    bare, taken = sampled.copy(), cells[room.instance != FLOOR]
    bare[taken[:, 0], taken[:, 1]] = False
    clearance = np.clip(np.array(bare.shape) // 10, 1, _MOST_ERODED_CELLS)
    clear = ndimage.binary_erosion(bare, np.ones(clearance, bool))
    return origin + (np.argwhere(next(each for each in (clear, bare, sampled) if each.any())) + 0.5) * _CELL
