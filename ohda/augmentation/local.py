"""Local augmentation: each group of objects is scaled, turned and moved as one body."""

from dataclasses import replace

import numpy as np

from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.groups import movable_groups
from ohda.augmentation.motion import Motion
from ohda.geometry.scene import Scene
from ohda.params.oaa import Local

# Later tries turn and shift less, so that a piece in a tight place still changes.
_BOLDNESS = np.geomspace(1, 0.2, 12)


def move_groups(
    room: Scene, settings: Local, rng: np.random.Generator, plan: FloorPlan | None = None
) -> Scene:
    """A group for which no try is clear of the walls and of everything else stays as it is."""
    if not len(room.boxes):
        return room
    plan = plan or FloorPlan(room)
    points, rows = room.points.copy(), room.boxes.array.copy()
    groups = movable_groups(room.boxes, plan.height)
    group_of = np.full(len(rows) + 2, -1, np.int16)  # the two negative instance marks index it from its end
    for number, members in enumerate(groups):
        group_of[members] = number
    group_of_point = group_of.take(room.instance)

    for number in rng.permutation(len(groups)).tolist():
        members = groups[number]
        motion = _find_move(rows[members], np.delete(rows, members, axis=0), plan, settings, rng)
        if motion is not None:
            own = np.flatnonzero(group_of_point == number)
            points[own] = motion.points(points.take(own, axis=0))
            rows[members] = motion.rows(rows[members])
    return replace(room, points=points, boxes=replace(room.boxes, array=rows))


def _find_move(
    group: np.ndarray, others: np.ndarray, plan: FloorPlan, settings: Local, rng: np.random.Generator
) -> Motion | None:
    pivot = np.append(group[:, :2].mean(axis=0), plan.height)
    # One scale for all tries: redrawing it would favour the small ones, which fit more easily.
    scale = rng.uniform(settings.scale[0], settings.scale[1])
    draws = rng.uniform(-1, 1, (len(_BOLDNESS), 3)) * _BOLDNESS[:, None]
    shifts, turns = draws * [settings.shift, settings.shift, 0], draws[:, 2] * np.radians(settings.turn)
    for shift, turn in zip(shifts, turns, strict=True):
        motion = Motion(pivot, pivot + shift, turn, scale)
        if plan.has_space(motion.rows(group), others).all():
            return motion
    return None
