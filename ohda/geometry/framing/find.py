"""A scan's frame: found, or taken on trust."""

from typing import Any

import numpy as np

from ohda.geometry.boxes import level_axes
from ohda.geometry.conventions import METRES_IN, Unit, Up, check_hints, parse_unit, parse_up, unit_name
from ohda.geometry.frame import REACH, Frame
from ohda.geometry.framing.surfaces import (
    Surfaces,
    find_floor,
    find_surfaces,
    level_heights,
    main_axes,
    plumbed,
    wall_direction,
)
from ohda.geometry.framing.unit import choose_unit
from ohda.geometry.framing.up import camera_gaze, choose_up
from ohda.geometry.room_scan import as_points, quantiles, refuse_sparse
from ohda.runtime.errors import OhdaError

_MIN_SPAN, _MAX_HEIGHT = 0.5, 30.0  # m
_STOREYS = (2.0, 7.0)  # m from floor to floor
_NEAR_GIVEN_UP = np.cos(np.radians(40))


class BareSurface(OhdaError):
    """The scan is one flat surface, so nothing stands in it and nothing tells its frame."""


def find_frame(scan: Any, *, as_is: bool = False, up: Up | None = None, unit: Unit | None = None) -> Frame:
    """The frame of (N, 3) points. `up` and `unit` settle what the scan does not; any tilt is still found."""
    check_hints(as_is, up, unit)
    given_up = None if up is None else np.array(parse_up(up))
    metres = None if unit is None else parse_unit(unit)
    points = as_points(scan)
    refuse_sparse(len(points))
    low, middle, high = quantiles(points, [0.01, 0.5, 0.99])
    _refuse_rounded(points, middle, high - low)
    if as_is:
        _check_size(high - low, "metres", "Leave out --as-is, so that its frame is found.")
        return Frame(np.eye(3), middle)

    surfaces, scale = find_surfaces(points, middle)
    axes = main_axes(surfaces.normals)
    _refuse_bare(surfaces, axes[0])
    gaze = camera_gaze(surfaces, -middle / scale)
    if given_up is None:
        vertical = _levelled(surfaces, choose_up(surfaces, axes, gaze))
    else:
        side = max([*axes, *-axes], key=lambda side: side @ given_up)
        vertical = _levelled(surfaces, side) if side @ given_up > _NEAR_GIVEN_UP else given_up

    floor, height, tops = _heights(surfaces, vertical)
    if gaze is None:
        _refuse_storeys(surfaces, vertical, floor, height, scale, metres)
    ceiling = gaze is None and _has_ceiling(surfaces, vertical, floor, height)
    metres = metres or choose_unit(height * scale, tops * scale, len(tops) / len(surfaces.points), ceiling)
    axes = _along_walls(surfaces, vertical)
    spans = np.ptp(np.percentile(surfaces.points @ axes.T, [1, 99], axis=0), axis=0)
    _check_size(spans * scale * metres, unit_name(metres), "Check --up and --unit.")
    return Frame(axes, middle + floor * scale * vertical, metres, found=True)


def _check_size(spans: np.ndarray, unit: str, remedy: str) -> None:
    if not (_MIN_SPAN <= spans.max() <= REACH and spans[2] <= _MAX_HEIGHT):
        raise OhdaError(
            f"read in {unit}, the scan is {spans[:2].max():.4g} m across and {spans[2]:.4g} m high. ohda"
            f" takes {_MIN_SPAN:g} to {REACH:g} m across, and up to {_MAX_HEIGHT:g} m high. {remedy}"
        )


def _refuse_rounded(points: np.ndarray, middle: np.ndarray, spans: np.ndarray) -> None:
    step, sample = float(np.abs(middle).max()) * 2**-24, points[:: len(points) // 100]
    single = np.array_equal(sample, sample.astype(np.float32), equal_nan=True)
    if single and step > np.median(spans) / 100 > 0:
        raise OhdaError(
            f"the scan lies far from the origin in 32-bit numbers, which rounded it to steps of {step:.1g}."
            " Export it again with 64-bit numbers, or shifted to the origin."
        )


def _refuse_bare(surfaces: Surfaces, normal: np.ndarray) -> None:
    thickness = np.ptp(np.percentile(surfaces.points @ normal, [0.5, 99.5]))
    # A hall is as thin, for its width, but has walls.
    standing = surfaces.normals.any(axis=1) & (np.abs(surfaces.normals @ normal) < 0.5)
    if thickness < 3 * surfaces.spacing and standing.mean() < 0.005:
        raise BareSurface("the scan is one bare surface, with nothing on it.")


def _levelled(surfaces: Surfaces, side: np.ndarray) -> np.ndarray:
    """Up, to a fraction of a degree: normals give it roughly, and a broad floor better."""
    up = plumbed(side, surfaces.normals)
    level = surfaces.points[np.abs(surfaces.normals @ up) > np.cos(np.radians(20))]
    for _ in range(3):
        floor = level[np.abs(level @ up - find_floor(surfaces, up)) < surfaces.spacing]
        if len(floor) < 0.05 * len(surfaces.points):
            break
        variances, directions = np.linalg.eigh(np.cov(floor.T))
        if variances[1] < (5 * surfaces.spacing) ** 2:  # a strip could lean either way
            break
        up = directions[:, 0] * np.sign(directions[:, 0] @ up)
    return up


def _heights(surfaces: Surfaces, up: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The floor, the scan's height above it, and the heights above it of tops such as tables and seats."""
    heights, floor = surfaces.points @ up, find_floor(surfaces, up)
    bottom, top = np.percentile(heights, [0.5, 99.5])
    if np.mean(heights < floor - 2 * surfaces.spacing) > 0.03:  # that is a table: the floor is out of sight
        return bottom, top - bottom, np.empty(0)
    tops = level_heights(surfaces, up) - floor
    height = max(top - floor, surfaces.spacing)
    return floor, height, tops[(tops > 1.5 * surfaces.spacing) & (tops < 0.7 * height)]


def _has_ceiling(surfaces: Surfaces, up: np.ndarray, floor: float, height: float) -> bool:
    """Whether much of the scan lies level at its top. Its height is then a room's, which varies little."""
    levels = (level_heights(surfaces, up) - floor) / height
    top, bottom = np.count_nonzero(levels > 0.85), np.count_nonzero(levels < 0.15)
    return bool(top > max(bottom / 2, len(surfaces.points) / 15))


def _refuse_storeys(
    surfaces: Surfaces, up: np.ndarray, floor: float, height: float, scale: float, metres: float | None
) -> None:
    """A second floor would pass for a table in a smaller unit, and what stands on it would be missed."""
    levels = level_heights(surfaces, up) - floor
    areas = np.searchsorted(levels, levels + surfaces.spacing) - np.searchsorted(
        levels, levels - surfaces.spacing
    )
    ground = np.count_nonzero(np.abs(levels) < surfaces.spacing)
    slabs = levels[(areas > 0.7 * ground) & (levels > 0.15 * height) & (levels < 0.7 * height)] * scale
    plan = np.floor(surfaces.points @ level_axes(up)[:2].T / (3 * surfaces.spacing)) @ [1, 1e6]
    for slab in slabs[:: len(slabs) // 10 + 1]:
        on_it = np.abs(surfaces.points @ up - floor - slab / scale) < surfaces.spacing
        covers = len(np.unique(plan[on_it & (np.abs(surfaces.normals @ up) > 0.9)])) / len(np.unique(plan))
        units = [metres] if metres else METRES_IN.values()
        if covers > 0.5 and any(_STOREYS[0] < slab * unit < _STOREYS[1] for unit in units):
            raise OhdaError(
                f"the scan seems to have a second storey, {slab:.3g} above the first. Split it by storey"
                + ("." if metres else " or, if it has only one, pass --unit.")
            )


def _along_walls(surfaces: Surfaces, up: np.ndarray) -> np.ndarray:
    """Our axes. They depend on the room and not on the file, so that a turned copy gives the same boxes."""
    wall = wall_direction(up, surfaces.normals)
    longer = max(wall, np.cross(up, wall), key=lambda direction: np.std(surfaces.points @ direction))
    along = surfaces.points @ longer
    longer = longer if along.mean() > np.percentile(along, [1, 99]).mean() else -longer
    return np.stack([np.cross(longer, up), longer, up])
