"""Virtual scan simulation: what a hand-held depth camera would capture of a room."""

from dataclasses import replace

import numpy as np

from ohda.augmentation.cameras import place_cameras
from ohda.augmentation.flaws import outside_holes, warp_offsets
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.motion import Motion
from ohda.augmentation.visibility import visible
from ohda.geometry.cells import one_per_cell
from ohda.geometry.scene import Scene
from ohda.params.vss import Scanner


def scan(room: Scene, settings: Scanner, rng: np.random.Generator, plan: FloorPlan | None = None) -> Scene:
    """Every box is kept, even with no point left: `label_scan` decides about those."""
    if not len(room.points):
        return room
    ranges = (settings.reach, settings.grid, settings.holes, settings.noise)
    reach, grid, holes, noise = (rng.uniform(low, high) for low, high in ranges)

    positions, axes = place_cameras(plan or FloorPlan(room), room.boxes, settings, rng)
    seen = visible(room.points, positions, axes, settings.field_of_view, reach)
    scene = room.select_points(np.flatnonzero(seen))
    scene = scene.select_points(one_per_cell(scene.points, grid))
    scene = scene.select_points(outside_holes(scene.points, holes, rng))

    points = scene.points + warp_offsets(scene.points, settings.warp, rng)
    points += noise * rng.standard_normal(points.shape, np.float32)
    middle = positions.mean(axis=0)
    turn = np.radians(rng.normal(0, settings.misalignment))
    return Motion(middle, middle, turn).scene(replace(scene, points=points))
