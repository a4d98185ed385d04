"""Which objects of a room move as one body."""

import numpy as np

from ohda.augmentation.floor_plan import CONTACT, standing_furniture
from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import OPENINGS
from ohda.kernels.box_iou import box_iou

_COLLISION_IOU = 0.01
_RIM = 0.025  # what is centred this near an edge does not stand there: it is a picture just above a sofa


def movable_groups(boxes: Boxes, floor: float) -> list[np.ndarray]:
    """The box indices of each group: furniture that collides, with whatever stands on or in it.

    Doors, windows, things on walls, and unlabelled things on their own, such as pillars, are in no group.
    """
    furniture = standing_furniture(boxes, floor)
    rests_on = _rests_on(boxes)
    loose = furniture.copy()
    while (carried := rests_on[:, loose].any(axis=1) & ~loose).any():
        loose |= carried

    members = np.flatnonzero(loose)
    low, high = boxes[members].bounds()
    bodies = boxes.array[members]
    linked = rests_on[np.ix_(members, members)]
    together = np.eye(len(members), dtype=bool)
    while True:
        linked = linked | (box_iou(bodies, bodies) > _COLLISION_IOU)
        merged = (together | linked | linked.T) @ together
        if np.array_equal(merged, together):
            break
        together = merged
        # From here on, each member of a group stands for the group's axis-aligned hull.
        shared = together[:, :, None]
        start, end = np.where(shared, low, np.inf).min(axis=1), np.where(shared, high, -np.inf).max(axis=1)
        hulls = Boxes.from_bounds(start, end, boxes.label[members]).array
        bodies = np.where(together.sum(axis=1, keepdims=True) > 1, hulls, bodies)
    return [members[row] for index, row in enumerate(together) if row.argmax() == index]


def _rests_on(boxes: Boxes) -> np.ndarray:
    """(N, N): whether the row's box stands on top of the column's, or, as books do, within it."""
    dx, dy, _ = np.moveaxis(boxes.center[:, None] - boxes.center, 2, 0)
    cos, sin = np.cos(boxes.yaw), np.sin(boxes.yaw)
    half_x, half_y, _ = boxes.size.T / 2 - _RIM
    over = (np.abs(cos * dx + sin * dy) < half_x) & (np.abs(cos * dy - sin * dx) < half_y)
    bottom = boxes.center[:, 2] - boxes.size[:, 2] / 2
    rise = bottom[:, None] - bottom
    # A labelled box that starts lower than the top is tucked in, which is for the IoU to judge.
    lowest = np.where((boxes.label == UNLABELLED)[:, None], -CONTACT, boxes.size[:, 2] - CONTACT)
    supported = (rise > lowest) & (rise < boxes.size[:, 2] + CONTACT)
    return over & supported & ~np.isin(boxes.label, OPENINGS)[:, None]
