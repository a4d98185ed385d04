"""Which of a room's six sides is the floor."""

import numpy as np

from ohda.geometry.conventions import axis_name
from ohda.geometry.framing.surfaces import Surfaces, find_floor
from ohda.runtime.errors import OhdaError

# Log odds per unit of each cue: a logistic fit to generated rooms, with flat, sloping and no ceilings.
_WEIGHTS = {
    "middle_is_low": 5.2,
    "contents_are_low": 6.2,
    "turned_surfaces_stand": 67.0,
    "surfaces_stand": 10.2,
    "walls_face_walls": 11.9,
    "height_over_length": -6.8,
    "bottom_is_rough": -4.3,
    "top_is_ragged": -1.1,
    "below_the_floor": -1.8,
}
_SURE = 3.0  # a lead in log odds that needs no help from the file's axes
_LEAD = 1.0  # the lead that is needed with their help
_USUAL_UPS = {(0, 0, 1): 2.5, (0, 1, 0): 2.0}  # log odds for a side that lies exactly along one
_ONE_VIEW_SURE = 7.0  # the shape of a single view says less
_EXACTLY, _ROUGHLY = np.cos(np.radians([5, 35]))
_LEVEL, _STANDING = np.cos(np.radians(20)), np.sin(np.radians(20))


def choose_up(surfaces: Surfaces, axes: np.ndarray, gaze: np.ndarray | None) -> np.ndarray:
    """One of ±`axes`. `gaze` is where the camera looked, if the scan is a single view."""
    sides = np.concatenate([axes, -axes])
    odds = np.array([sum(_WEIGHTS[name] * side[name] for name in side) for side in cues(surfaces, axes)])
    chosen = _of_room(sides, odds) if gaze is None else _of_view(sides, odds, gaze)
    if chosen is None:
        first, second = (axis_name(sides[side]).lower().lstrip("+") for side in np.argsort(-odds)[:2])
        raise OhdaError(
            f"the scan does not show which way is up. Pass --up with that axis: likeliest are --up {first}"
            f" and --up {second}."
        )
    return sides[chosen]


def _of_room(sides: np.ndarray, odds: np.ndarray) -> int | None:
    if _lead(odds) >= _SURE:
        return int(odds.argmax())
    # Shape alone leaves doubt, so the answer must also be one that files usually give.
    cosines = sides @ np.array(list(_USUAL_UPS)).T
    usual = ((cosines > _EXACTLY) + 0.0 + (cosines > _ROUGHLY)) / 2 @ list(_USUAL_UPS.values())
    best = int((odds + usual).argmax())
    return best if usual[best] and _lead(odds + usual) >= _LEAD else None


def _of_view(sides: np.ndarray, odds: np.ndarray, gaze: np.ndarray) -> int | None:
    # Nobody photographs a room looking straight down, or far up.
    rise = sides @ gaze
    likely = (rise > -0.85) & (rise < 0.2)
    odds = np.where(likely, odds, odds - _ONE_VIEW_SURE)
    # Cameras look along +Z with -Y up, or along -Z with +Y up. A levelled view has +Z up.
    expected = np.array([0, -np.sign(gaze[2]), 0] if np.abs(gaze).argmax() == 2 else [0, 0, 1])
    usual, best = int((sides @ expected).argmax()), int(odds.argmax())
    cosine, behind = sides[usual] @ expected, odds[best] - odds[usual]
    # A view of a ceiling and no floor has the shape of a room upside down.
    if likely[usual] and cosine > _EXACTLY and (behind < _ONE_VIEW_SURE or abs(best - usual) == 3):
        return usual
    if best == usual and (abs(gaze[2]) > _LEVEL or (cosine > _ROUGHLY and _lead(odds) >= _LEAD)):
        return usual
    return best if _lead(odds) >= _ONE_VIEW_SURE and rise[best] < -0.1 else None


def _lead(odds: np.ndarray) -> float:
    second, first = np.sort(odds)[-2:]
    return first - second


def camera_gaze(surfaces: Surfaces, camera: np.ndarray) -> np.ndarray | None:
    """Where a camera at `camera` looked, if the scan fills a picture's worth of its view and no more."""
    rays = surfaces.points - camera
    rays /= np.linalg.norm(rays, axis=1, keepdims=True) + 1e-30
    gaze = rays.mean(axis=0) / np.linalg.norm(rays.mean(axis=0))
    if not np.cos(np.radians(55)) < np.percentile(rays @ gaze, 1) < np.cos(np.radians(20)):
        return None
    # A whole room that merely lies beside the origin has a second surface behind the first.
    pixels = np.unique(np.floor(rays * 50) @ [1, 101, 101**2], return_inverse=True)[1]
    distance = np.linalg.norm(surfaces.points - camera, axis=1)
    nearest = np.full(pixels.max() + 1, np.inf)
    np.minimum.at(nearest, pixels, distance)
    return gaze if np.mean(distance > 1.1 * nearest[pixels]) < 0.25 else None


def cues(surfaces: Surfaces, axes: np.ndarray) -> list[dict[str, float]]:
    """What the scan would look like with each of `axes`, and then each of their opposites, up."""
    places, facing = surfaces.points @ axes.T, np.abs(surfaces.normals @ axes.T)
    low, high = np.percentile(places, [0.5, 99.5], axis=0)
    spans = np.maximum(high - low, surfaces.spacing)
    relative = (places - low) / spans
    flat, square = surfaces.normals.any(axis=1), facing > _LEVEL
    turned = flat & (facing.max(axis=1) < np.cos(np.radians(15)))
    # A sloping ceiling is turned too, about a level axis, so large planes do not count.
    slopes = _on_slopes(surfaces, turned)
    flat, turned = flat & ~slopes, turned & ~slopes
    contents = ~np.any([_on_large_plane(places[:, k], square[:, k], surfaces.spacing) for k in range(3)], 0)
    contents &= ~slopes
    pairs = np.sqrt(np.minimum((square & (relative < 0.2)).mean(0), (square & (relative > 0.8)).mean(0)))

    def of_side(axis: int, sign: int) -> dict[str, float]:
        height = relative[:, axis] if sign > 0 else 1 - relative[:, axis]
        level, standing = square[:, axis], flat & (facing[:, axis] < _STANDING)
        middle = (np.abs(np.delete(relative, axis, 1) - 0.5) < 0.4).all(1) & (np.abs(height - 0.5) < 0.38)
        floor = find_floor(surfaces, sign * axes[axis])
        return {
            "middle_is_low": _share(height[middle] < 0.45),
            "contents_are_low": _share(height[contents] < 0.45),
            # Furniture is turned about the vertical, and about nothing else.
            "turned_surfaces_stand": np.sqrt(np.mean(turned & (facing[:, axis] < np.sin(np.radians(12))))),
            "surfaces_stand": standing.mean(),
            "walls_face_walls": np.delete(pairs, axis).sum(),
            "height_over_length": np.log(spans[axis] / np.delete(spans, axis).max()),
            "bottom_is_rough": _share(~(level | standing)[height < 0.12]),
            "top_is_ragged": np.log(1.01 - min(np.percentile(height, 96), 1)),
            "below_the_floor": np.log(0.01 + np.mean(sign * places[:, axis] < floor - surfaces.spacing)),
        }

    return [of_side(axis, sign) for sign in (1, -1) for axis in range(3)]


def _on_large_plane(places: np.ndarray, facing: np.ndarray, thickness: float) -> np.ndarray:
    planes = np.sort(places[facing])
    beside = np.searchsorted(planes, places + thickness) - np.searchsorted(planes, places - thickness)
    return beside > 0.04 * len(places)


def _on_slopes(surfaces: Surfaces, turned: np.ndarray) -> np.ndarray:
    """The `turned` patches that lie on a large plane."""
    points, normals = surfaces.points[turned], surfaces.normals[turned]
    seeds, facing = points[:100], normals[:100]
    offsets = np.abs(points @ facing.T - (seeds * facing).sum(axis=1))
    together = (offsets < surfaces.spacing) & (np.abs(normals @ facing.T) > _LEVEL)
    on_slopes = np.zeros_like(turned)
    on_slopes[turned] = together[:, together.sum(axis=0) > 0.015 * len(turned)].any(axis=1)
    return on_slopes


def _share(chosen: np.ndarray) -> float:
    """Drawn towards a half where there is little to count."""
    return (np.count_nonzero(chosen) + 10) / (len(chosen) + 20)
