"""Where a person with a depth camera stands, and which way they look."""

import numpy as np

from ohda.augmentation.floor_plan import FloorPlan
from ohda.geometry.boxes import Boxes
from ohda.params.vss import Scanner

_HAND_HEIGHTS = (1.2, 1.7)
_PERSON = (0.95, 0.5, 0.5, 1.6)  # the height of a box's centre, then its size
_HAND = (1.45, 0.3, 0.3, 0.6)
_SPOTS_TRIED_PER_VIEW = 10
_SPOTS_COMPARED = 3


def place_cameras(
    plan: FloorPlan, obstacles: Boxes, settings: Scanner, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(V, 3) positions and (V, 3, 3) axes, whose rows point right, up and forward."""
    views = int(rng.integers(settings.views[0], settings.views[1], endpoint=True))
    spots = _free_spots(plan, obstacles, views * _SPOTS_TRIED_PER_VIEW, rng)

    # People turn to every side, and step back from what they film.
    heading = (np.arange(views) + rng.random(views)) / views * 2 * np.pi + rng.uniform(0, 2 * np.pi)
    ahead = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(views)])
    choices = spots[rng.integers(len(spots), size=(views, _SPOTS_COMPARED))]
    position = choices[np.arange(views), (choices * ahead[:, None]).sum(axis=2).argmin(axis=1)]
    position[:, 2] += rng.uniform(*_HAND_HEIGHTS, views)

    pitch = np.radians(rng.uniform(settings.pitch[0], settings.pitch[1], (views, 1)))
    vertical = np.array([0.0, 0.0, 1.0])
    right = np.cross(ahead, vertical)
    up = vertical * np.cos(pitch) - ahead * np.sin(pitch)
    forward = ahead * np.cos(pitch) + vertical * np.sin(pitch)
    return position, np.stack([right, up, forward], axis=1)


def _free_spots(plan: FloorPlan, obstacles: Boxes, tries: int, rng: np.random.Generator) -> np.ndarray:
    """Where a person fits; in a crammed room, where an outstretched hand does; failing that, anywhere."""
    spots = plan.draw_spots(tries, rng)
    for body in (_PERSON, _HAND):
        rows = np.pad(spots, ((0, 0), (0, 4)))
        rows[:, 2:6] += body
        free = plan.has_space(rows, obstacles.array)
        if free.any():
            return spots[free]
    return spots
