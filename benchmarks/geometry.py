"""Sampling, searching and scanning on one core. A peer that is not installed is left out."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.timing import Row, against_fastest
from ohda.augmentation.cameras import place_cameras
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.vss import scan
from ohda.datasets.surfaces import sample_surface
from ohda.geometry.scene import Scene
from ohda.kernels.ball_query import ball_query
from ohda.kernels.farthest_points import farthest_points
from ohda.params.vss import Scanner

Peers = dict[str, Callable[[], object]]


def cpu_fps(points: np.ndarray, count: int) -> Row:
    peers: Peers = {}
    if find_spec("fpsample"):
        import fpsample

        peers["fpsample kdtree"] = partial(fpsample.bucket_fps_kdtree_sampling, points, count)
        for height in (3, 5, 7, 9):
            peers[f"fpsample kdline, h={height}"] = partial(
                fpsample.bucket_fps_kdline_sampling, points, count, height
            )
    return against_fastest("cpu_fps", partial(farthest_points, points[None], count), peers, 2)


def cpu_ball_query(points: np.ndarray, count: int) -> Row:
    """Building the index counts, as each step has new points. Peers may return any 64 neighbours, or all."""
    centres = points[farthest_points(points[None], count)[0]]
    tree = partial(cKDTree, points, balanced_tree=False, compact_nodes=False)
    peers: Peers = {
        "scipy query_ball_point": lambda: tree().query_ball_point(centres, 0.2, return_sorted=False),
        "scipy query": lambda: tree().query(centres, 64, distance_upper_bound=0.2),
    }
    if find_spec("open3d"):
        from open3d import core

        def hybrid_search() -> object:
            index = core.nns.NearestNeighborSearch(core.Tensor.from_numpy(points))
            index.hybrid_index(0.2)
            return index.hybrid_search(core.Tensor.from_numpy(centres), 0.2, 64)

        peers["Open3D hybrid_search"] = hybrid_search
    return against_fastest(
        "cpu_ball_query", partial(ball_query, points[None], centres[None], 0.2, 64), peers, 4
    )


def cpu_scan_simulation(room: Scene, scanner: Scanner) -> Row:
    """Our whole scanner against the peer's visibility alone, on the points that DODA would give it."""
    settings = scanner.model_copy(update={"views": [4, 4]})
    positions, axes = place_cameras(FloorPlan(room), room.boxes, settings, np.random.default_rng(0))
    peers: Peers = {}
    if find_spec("open3d"):
        from open3d import geometry, utility

        def hidden_point_removal() -> None:
            for position, forward in zip(positions, axes[:, 2, :2], strict=True):
                ahead = room.points - position
                ahead = ahead[(ahead[:, :2] @ forward > 0) & (ahead[:, 2] < 0)]
                geometry.PointCloud(utility.Vector3dVector(ahead)).hidden_point_removal(np.zeros(3), 1000)

        peers["Open3D hidden_point_removal"] = hidden_point_removal
    return against_fastest(
        "cpu_scan_simulation", lambda: scan(room, settings, np.random.default_rng(0)), peers, 20
    )


def cpu_surface_sampling(vertices: np.ndarray, faces: np.ndarray, density: float) -> Row:
    ours, peers = partial(sample_surface, vertices, faces, density, np.random.default_rng(0)), Peers()
    if find_spec("trimesh"):
        import trimesh

        count = len(ours())
        peers["trimesh.sample"] = lambda: trimesh.Trimesh(vertices, faces, process=False).sample(count)
    return against_fastest("cpu_surface_sampling", ours, peers, 4)
