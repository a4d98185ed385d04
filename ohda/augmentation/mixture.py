"""Scene-object mixture: pasting furniture from other rooms."""

from dataclasses import replace

import numpy as np

from ohda.augmentation.bank import ObjectBank
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.motion import Motion
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.params.oaa import Mixture

_TRIES = 48
_FREE_STANDING = ("chair", "table")  # the others go against a wall, and may have no back
_ACCESS = 0.4  # free floor in front
_CLEARANCE = 0.03
_HEADROOM = 2.0  # nothing is pasted under a window or a wall cabinet


def mix_objects(
    room: Scene, bank: ObjectBank, settings: Mixture, rng: np.random.Generator, plan: FloorPlan | None = None
) -> Scene:
    """Paste objects on free floor, square to the room. One that finds no place is left out."""
    count = rng.integers(settings.objects[0], settings.objects[1], endpoint=True)
    if not (count and len(bank)):
        return room
    plan = plan or FloorPlan(room)
    for _ in range(count):
        piece = bank.draw(rng)
        motion = _find_place(piece.boxes, plan, room.boxes, rng)
        if motion is not None:
            room = _joined(room, motion.scene(piece))
    return room


def _find_place(piece: Boxes, plan: FloorPlan, others: Boxes, rng: np.random.Generator) -> Motion | None:
    spots = plan.draw_spots(_TRIES, rng)
    yaws = _main_direction(others) + rng.integers(4, size=_TRIES) * np.pi / 2
    space = piece.size[0] + [_CLEARANCE + _ACCESS, 2 * _CLEARANCE, _HEADROOM]
    if piece.label[0] not in _FREE_STANDING:
        spots = _backed_against_wall(spots, yaws, space, plan.walls)
    rows = np.column_stack([spots, np.tile(space, (_TRIES, 1)), yaws])
    rows[:, 2] += space[2] / 2
    free = plan.has_space(rows, others.array)
    if not free.any():
        return None
    # The middle of the space lies in front of the middle of the piece.
    forward = (_ACCESS - _CLEARANCE) / 2 * np.array([np.cos(piece.yaw[0]), np.sin(piece.yaw[0]), 0])
    foot = piece.center[0] + forward - [0, 0, piece.size[0, 2] / 2]
    return Motion(foot, spots[free.argmax()], yaws[free.argmax()] - piece.yaw[0])


def _main_direction(boxes: Boxes) -> float:
    """The yaw, up to quarter turns, that most boxes share. Doors and large pieces follow the walls."""
    if not len(boxes):
        return 0.0
    agreement = np.cos(2 * (boxes.yaw[:, None] - boxes.yaw)) ** 64
    return float(boxes.yaw[(agreement @ boxes.size.max(axis=1)).argmax()])


def _backed_against_wall(
    spots: np.ndarray, yaws: np.ndarray, size: np.ndarray, walls: np.ndarray
) -> np.ndarray:
    """Slide a box backwards from each spot until it meets a wall, if there is one."""
    ahead = np.column_stack([np.cos(yaws), np.sin(yaws), np.zeros(len(yaws))])
    sideways = ahead[:, [1, 0, 2]] * [-1, 1, 0]
    behind = (ahead * spots).sum(axis=1, keepdims=True) - ahead[:, :2] @ walls
    aside = (sideways * spots).sum(axis=1, keepdims=True) - sideways[:, :2] @ walls
    distance = behind.min(axis=1, where=(behind > 0) & (np.abs(aside) < size[1] / 2), initial=np.inf)
    slide = np.where(np.isfinite(distance), distance - size[0] / 2 - 0.001, 0)
    return spots - ahead * slide[:, None]


def _joined(room: Scene, piece: Scene) -> Scene:
    return replace(
        room,
        points=np.concatenate([room.points, piece.points]),
        boxes=Boxes.concatenate([room.boxes, piece.boxes]),
        instance=np.concatenate([room.instance, piece.instance + len(room.boxes)]),
    )
