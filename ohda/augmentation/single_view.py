"""One depth frame of a room, as SUN RGB-D has them: upright, with the camera at the origin, facing +Y."""

from dataclasses import replace

import numpy as np

from ohda.augmentation.cameras import aim_camera
from ohda.augmentation.depth_image import render
from ohda.augmentation.flaws import outside_holes, warp_offsets
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.hidden_points import unhidden
from ohda.augmentation.motion import Motion
from ohda.augmentation.visibility import ASPECT, visible
from ohda.geometry.cells import point_spacing
from ohda.geometry.scene import Scene
from ohda.params.vss import SingleView

_NEAREST = 0.4  # m: depth cameras are blind up close
_OVERSCAN = 1.15  # surfaces must run on past the picture's rim to fill it
_NOISE_DEPTH = 2.0  # m: where the noise is as set. It grows with the square of the depth
# A sliver gets no label: a thing centred this far past the picture's side, that fills little of the picture.
_SLIVER_DEGREES = 10
_SLIVER_SHARE = 0.04
_TRIES = 4
# Nobody keeps a picture that is mostly empty, or blocked by something close by.
_FAIR_DEPTH = 1.2
_FAIR_SHARE = 0.6


def scan_single_view(
    room: Scene,
    settings: SingleView,
    rng: np.random.Generator,
    plan: FloorPlan | None = None,
    hidden_points_radius: float | None = None,
) -> Scene:
    """Boxes in the picture are kept whole, even with no point left: `label_scan` decides about those.

    The z-buffer says what the camera sees, unless hidden-point removal is given its radius.
    """
    ranges = (settings.field_of_view, settings.reach, settings.holes, settings.noise)
    field_of_view, reach, holes, noise = (rng.uniform(low, high) for low, high in ranges)
    plan = plan or FloorPlan(room)
    half_width = np.tan(np.radians(field_of_view) / 2)
    rays, pixel = _rays(settings.pixels, half_width, rng)
    spacing = point_spacing(room.points)

    pictures = []
    for _ in range(_TRIES):
        position, axes = aim_camera(plan, room.boxes, settings, rng)
        seen = _seen(room.points, position, axes, half_width * _OVERSCAN, reach, hidden_points_radius)
        depth, source = render(
            (room.points[seen] - position) @ axes.T, room.instance[seen], spacing, rays, pixel
        )
        hit = np.isfinite(depth)
        fair = np.mean(hit & (depth > _FAIR_DEPTH))
        pictures.append((fair, position, axes, rays[hit], depth[hit], seen[source[hit]]))
        if fair >= _FAIR_SHARE:
            break
    _, position, axes, rays, depth, source = max(pictures, key=lambda picture: picture[0])

    depth += noise * (depth / _NOISE_DEPTH) ** 2 * rng.standard_normal(len(depth))
    points = position + np.column_stack([rays * depth[:, None], depth]) @ axes
    scene = replace(room, points=points.astype(np.float32), instance=room.instance[source])
    scene = scene.select_points(outside_holes(scene.points, holes, rng))
    scene = replace(scene, points=scene.points + warp_offsets(scene.points, settings.warp, rng))
    scene = Motion(position, np.zeros(3), turn=np.arctan2(axes[2, 0], axes[2, 1])).scene(scene)
    return scene.select_boxes(~_slivers(scene, field_of_view))


def _slivers(frame: Scene, field_of_view: float) -> np.ndarray:
    bearing = np.degrees(np.arctan2(frame.boxes.center[:, 0], frame.boxes.center[:, 1]))
    counts = np.bincount(frame.instance[frame.instance >= 0], minlength=len(frame.boxes))
    beside = np.abs(bearing) > field_of_view / 2 + _SLIVER_DEGREES
    return beside & (counts <= _SLIVER_SHARE * len(frame.points))


def _rays(count: int, half_width: float, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """As `render` takes them. Jittered, like the random part of a finer image that a detector gets."""
    width = round(np.sqrt(count / ASPECT))
    height, pixel = round(width * ASPECT), 2 * half_width / width
    cells = np.stack(np.meshgrid(np.arange(width) - width / 2, np.arange(height) - height / 2), axis=-1)
    return (cells + rng.random(cells.shape)) * pixel, pixel


def _seen(
    points: np.ndarray,
    position: np.ndarray,
    axes: np.ndarray,
    half_width: float,
    reach: float,
    hidden_points_radius: float | None,
) -> np.ndarray:
    local = axes.astype(np.float32) @ (points - position.astype(np.float32)).T
    right, up, ahead = local
    framed = (np.abs(right) < ahead * half_width) & (np.abs(up) < ahead * half_width * ASPECT)
    seen = np.flatnonzero(framed & (ahead < reach))
    if not len(seen):
        return seen
    if hidden_points_radius is None:
        field_of_view = np.degrees(2 * np.arctan(half_width))
        seen = seen[visible(points[seen], position[None], axes[None], field_of_view, reach)]
    else:
        seen = seen[unhidden(local[:, seen].T, hidden_points_radius)]
    return seen[ahead[seen] > _NEAREST]
