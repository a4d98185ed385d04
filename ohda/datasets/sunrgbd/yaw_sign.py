"""Telling from the points whether a file's yaws are counter-clockwise or clockwise.

Furniture, and the wall behind it, has upright faces parallel to its box. Seen along the box's true axes
they pile up in a few bins; along the mirrored axes they smear. Counting the points inside a box instead
is wrong for a third of the boxes, since labels are loose.
"""

import numpy as np

from ohda.geometry.boxes import Boxes

_BIN = 0.04
_MARGIN = 0.1  # around a box, to take in the wall; and under it, to leave out the floor
_MOST_POINTS = 20_000
_LEAST_LEAD = 1.5  # more than any one box can give
_LEAST_AGREEMENT = 0.5  # the lead, as a share of all votes


def yaw_votes(points: np.ndarray, boxes: Boxes) -> list[float]:
    """For each box, from -1 if its points fit only the negated yaw to 1 if they fit only the yaw."""
    x, y, z = np.ascontiguousarray(points[:: len(points) // _MOST_POINTS + 1].T)
    votes = []
    for (centre_x, centre_y, centre_z), size, yaw in zip(boxes.center, boxes.size, boxes.yaw, strict=True):
        plan = np.stack([x - centre_x, y - centre_y])
        near = (plan**2).sum(axis=0) < (np.hypot(*size[:2]) / 2 + _MARGIN) ** 2
        near &= (z > centre_z - size[2] / 2 + _MARGIN) & (z < centre_z + size[2] / 2)
        ratio = _sharpness(plan[:, near], yaw) / _sharpness(plan[:, near], -yaw) if near.any() else 1
        votes.append(float(np.clip(np.log(ratio), -1, 1)))
    return votes


def settled_sign(votes: list[float]) -> int | None:
    """1 or -1, or None if the margin is narrow."""
    lead = sum(votes)
    if abs(lead) < max(_LEAST_LEAD, _LEAST_AGREEMENT * sum(map(abs, votes))):
        return None
    return 1 if lead > 0 else -1


def _sharpness(plan: np.ndarray, yaw: float) -> float:
    cos, sin = np.cos(yaw), np.sin(yaw)
    bins = np.floor(np.array([[cos, sin], [-sin, cos]]) @ plan / _BIN)
    return float(sum((np.unique(axis, return_counts=True)[1] ** 2).sum() for axis in bins))
