"""From a file's points and boxes, in any pose and unit, to an upright picture."""

from dataclasses import replace

import numpy as np

from ohda.geometry.boxes import PLUS_Z, Boxes, level_axes
from ohda.geometry.cells import one_per_cell
from ohda.geometry.conventions import Unit, Up, axis_name, parse_unit, parse_up
from ohda.geometry.frame import Frame
from ohda.geometry.framing.find import find_frame
from ohda.geometry.room_scan import quantiles
from ohda.report.picture import Picture
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say

_ROOM = 6.0  # m across, for a scan whose unit is unknown
_CELL = 0.015  # m
_LEANING = 0.15  # m by which standing a box upright may move its sides


def frame_to_draw(scan: np.ndarray, boxes: Boxes, as_is: bool, up: Up | None, unit: Unit | None) -> Frame:
    """Never refuses a scan, since a picture is how one finds out what to pass."""
    if up is None and not as_is and boxes.up != PLUS_Z:
        up = boxes.up
    low, middle, high = quantiles(scan, [0.01, 0.5, 0.99])
    try:
        frame = find_frame(scan, as_is=as_is, up=up, unit=unit)
    except OhdaError as error:
        vertical = PLUS_Z if up is None else parse_up(up)
        say(f"Drawn with {axis_name(vertical)} up, unlevelled: {error}")
        metres = _ROOM / ((high - low).max() or 1) if unit is None else parse_unit(unit)
        frame = Frame(level_axes(vertical), middle, metres)
    # Boxes are drawn upright. If they lean against the scan's floor, it is the scan that must lean.
    heights = (boxes.corners() - frame.origin) @ frame.axes[2] * frame.unit
    if (np.ptp(heights, axis=1) - frame.boxes_in(boxes).size[:, 2] > _LEANING).any():
        say("The boxes do not stand upright in the scan, so it is drawn with their up direction.")
        return replace(frame, axes=level_axes(boxes.up), found=False)
    return frame


def framed_picture(scan: np.ndarray, boxes: Boxes, frame: Frame, most_points: int, open_top: bool) -> Picture:
    points = frame.points_in(scan)
    # A laser scan is far denser near its tripod, where a plain draw would spend all the points.
    picture = Picture.of(points[one_per_cell(points, _CELL)], most_points, open_top)
    low, high = picture.bounds()
    boxes, reach = frame.boxes_in(boxes), (high - low).max()
    center = boxes.center - picture.origin
    near = ((center > low - reach / 2) & (center < high + reach / 2) & (boxes.size < 2 * reach)).all(axis=1)
    if len(boxes) and not near.any():
        raise OhdaError("no box lies in the scan. Give boxes in the scan's own coordinates and unit.")
    if not near.all():
        say(f"Left out boxes that lie far outside the scan: {np.count_nonzero(~near):,}.")
    return picture.with_boxes(boxes[near])
