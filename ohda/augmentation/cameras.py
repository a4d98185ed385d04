"""Where a person with a depth camera stands, and which way they look."""

import numpy as np

from ohda.augmentation.floor_plan import FloorPlan
from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import OPENINGS
from ohda.params.vss import Scanner, SingleView

_HAND_HEIGHTS = (1.2, 1.7)
_DISTANCES = (1.8, 3.0)  # how far people like to stand from what they film
_PERSON = (0.95, 0.5, 0.5, 1.6)  # the height of a box's centre, then its size
_HAND = (1.45, 0.3, 0.3, 0.6)
_SPOTS_TRIED_PER_VIEW = 10
_SPOTS_COMPARED = 6

# A single picture.
_FURNITURE_SHARE = 0.85  # of the pictures have a piece of furniture as their subject
_SPOTS_TRIED = 40
_SPOTS_WEIGHED = 12
_FRONT_PREFERENCE = 0.4  # m of wrong distance that people accept to stand in front, not beside
_AIM_ERRORS = (12, 5, 2)  # standard deviations of heading, pitch and roll, in degrees


def place_cameras(
    plan: FloorPlan, obstacles: Boxes, settings: Scanner, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(V, 3) positions and (V, 3, 3) axes, whose rows point right, up and forward."""
    views = int(rng.integers(settings.views[0], settings.views[1], endpoint=True))
    spots = _free_spots(plan, obstacles, views * _SPOTS_TRIED_PER_VIEW, rng)

    subjects = _subjects(plan, views, rng)
    choices = spots[rng.integers(len(spots), size=(views, _SPOTS_COMPARED))]
    distance = np.linalg.norm(choices[:, :, :2] - subjects[:, None], axis=2)
    best = np.abs(distance - rng.uniform(*_DISTANCES, (views, 1))).argmin(axis=1)
    position = choices[np.arange(views), best]
    dx, dy = (subjects - position[:, :2]).T
    position[:, 2] += rng.uniform(*_HAND_HEIGHTS, views)

    pitch = np.radians(rng.uniform(settings.pitch[0], settings.pitch[1], (views, 1)))
    return position, _axes(np.arctan2(dy, dx), pitch)


def aim_camera(
    plan: FloorPlan, boxes: Boxes, settings: SingleView, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The position and (3, 3) axes for one picture, mostly of a piece of furniture and from its front."""
    furniture = boxes[~np.isin(boxes.label, [UNLABELLED, *OPENINGS])]
    if len(furniture) and rng.random() < _FURNITURE_SHARE:
        row = rng.choice(furniture.array)
        subject, front = row[:3], np.array([np.cos(row[6]), np.sin(row[6])])
    else:
        subject, front = plan.draw_spots(1, rng)[0] + [0, 0, 1], np.zeros(2)
    wanted, height = (rng.uniform(low, high) for low, high in (settings.distance, settings.height))
    spots = _free_spots(plan, boxes, _SPOTS_TRIED, rng)[:_SPOTS_WEIGHED]
    offsets = spots[:, :2] - subject[:2]
    distance = np.maximum(np.linalg.norm(offsets, axis=1), 1e-6)
    cost = np.abs(distance - wanted) - _FRONT_PREFERENCE * offsets @ front / distance
    position = spots[cost.argmin()] + [0, 0, height]

    dx, dy, dz = subject - position
    heading, pitch, roll = np.radians(rng.normal(0, _AIM_ERRORS))
    pitch = np.clip(pitch + np.arctan2(dz, np.hypot(dx, dy)), *np.radians(settings.pitch))
    rolled = np.array([[np.cos(roll), np.sin(roll), 0], [-np.sin(roll), np.cos(roll), 0], [0, 0, 1]])
    return position, rolled @ _axes(np.array([heading + np.arctan2(dy, dx)]), np.array([[pitch]]))[0]


def _axes(heading: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """(V, 3, 3) from (V,) headings and (V, 1) pitches."""
    ahead = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(len(heading))])
    vertical = np.array([0.0, 0.0, 1.0])
    right = np.cross(ahead, vertical)
    up = vertical * np.cos(pitch) - ahead * np.sin(pitch)
    forward = ahead * np.cos(pitch) + vertical * np.sin(pitch)
    return np.stack([right, up, forward], axis=1)


def _subjects(plan: FloorPlan, views: int, rng: np.random.Generator) -> np.ndarray:
    """(V, 2) places to film: a tour of the walls, and every third view anywhere in the room."""
    subjects = plan.draw_spots(views, rng)[:, :2]
    if plan.walls.size:
        x, y = plan.walls - plan.walls.mean(axis=1, keepdims=True)
        tour = np.argsort(np.arctan2(y, x))
        stops = views - views // 3
        progress = (np.arange(stops) / stops + rng.random()) % 1
        subjects[:stops] = plan.walls.T[tour[(progress * len(tour)).astype(int)]]
    return subjects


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
