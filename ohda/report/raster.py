"""A picture as pixels, with no display and no OpenGL: each point is a disc in a depth buffer."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from ohda.report.palette import class_colour
from ohda.report.picture import EDGES, EYE, Picture

_FINE = 2  # samples along a pixel's side
_RIGHT = np.cross([0, 0, 1], EYE) / np.hypot(*EYE[:2])
_CAMERA = np.stack([_RIGHT, -np.cross(EYE, _RIGHT), -EYE])  # rows: across, down and into the image
_MAX_RADIUS = 14  # samples
_DISC = ((1, 0.4), (0.75, 0.75), (0.4, 1))  # as rectangles, which filter in a time that ignores their size
_HIDDEN = 0.22  # the opacity of an edge behind a surface


class _View(NamedTuple):
    scale: float  # samples in a metre
    shift: np.ndarray
    shape: tuple[int, int]

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows, columns, and depths in metres."""
        across, down, depth = (points @ _CAMERA.T).T
        return (
            (down * self.scale + self.shift[1]).astype(int),
            (across * self.scale + self.shift[0]).astype(int),
            depth,
        )


def draw_image(picture: Picture, size: tuple[int, int], captions: bool = True) -> Image.Image:
    """On white, from above and aslant, with the walls on the camera's side cut down."""
    picture = picture.select_points(~picture.near_walls())
    view = _fitted(picture, size)
    colour, depth = _surfaces(picture, view)
    _draw_edges(picture, view, colour, depth)
    image = Image.fromarray((255 * colour).round().astype(np.uint8))
    if captions:
        _draw_captions(picture, view, image)
    return image.reduce(_FINE)


def _fitted(picture: Picture, size: tuple[int, int]) -> _View:
    flat = (
        np.concatenate([picture.points, picture.boxes.corners().reshape(-1, 3), [[0, 0, 0]]]) @ _CAMERA[:2].T
    )
    low, high, samples = flat.min(axis=0), flat.max(axis=0), _FINE * np.array(size)
    scale = float((0.94 * samples / np.maximum(high - low, 0.1)).min())
    return _View(scale, samples / 2 - scale * (low + high) / 2, (samples[1], samples[0]))


def _surfaces(picture: Picture, view: _View) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's colour and depth."""
    rows, columns, depths = view(picture.points)
    nearest_first, count = np.argsort(depths), len(depths)
    rank = np.full(view.shape, count, np.int32)
    np.minimum.at(rank, (rows[nearest_first], columns[nearest_first]), np.arange(count, dtype=np.int32))
    radius = float(np.clip(0.95 * picture.spacing * view.scale, 1, _MAX_RADIUS))
    sides = 2 * np.rint(radius * np.array(_DISC)).astype(int) + 1
    rank = np.min([ndimage.minimum_filter(rank, size) for size in sides], axis=0)
    depth = np.append(depths[nearest_first], np.inf).astype(np.float32)[rank]
    colour = np.vstack([picture.colours()[nearest_first], np.ones(3)]).astype(np.float32)[rank]
    return colour * _openness(depth, view.scale)[..., None], depth


def _openness(depth: np.ndarray, scale: float) -> np.ndarray:
    """Below 1 where a surface lies behind those around it, as in corners and under furniture."""
    solid = np.isfinite(depth)
    own, light = np.where(solid, depth, 0), np.ones_like(depth)
    for reach, strength in ((0.03, 0.22), (0.15, 0.25)):  # m
        width = int(4 * reach * scale) | 1
        total, weight = (ndimage.uniform_filter(layer, width) for layer in (own, solid.astype(np.float32)))
        behind = own - total / np.maximum(weight, 1e-3)
        light *= 1 - strength * solid * np.clip(behind / (2 * reach + 0.06), 0, 1)
    return light


def _draw_edges(picture: Picture, view: _View, colour: np.ndarray, depth: np.ndarray) -> None:
    offsets = np.mgrid[-_FINE : _FINE + 1, -_FINE : _FINE + 1].reshape(2, -1).T
    pen = offsets[np.hypot(*offsets.T) <= _FINE]
    for label, corners in zip(picture.boxes.label, picture.boxes.corners(), strict=True):
        line = np.concatenate(
            [
                np.linspace(start, end, int(np.linalg.norm(end - start) * view.scale) + 2)
                for start, end in corners[EDGES]
            ]
        )
        rows, columns, depths = view(line)
        in_front = depths < depth[rows, columns] + 0.06 + 3 * picture.spacing
        for chosen, opacity in ((~in_front, _HIDDEN), (in_front, 1.0)):
            under = rows[chosen, None] + pen[:, 0], columns[chosen, None] + pen[:, 1]
            colour[under] += opacity * (np.divide(class_colour(label), 255) * 0.9 - colour[under])


def _draw_captions(picture: Picture, view: _View, image: Image.Image) -> None:
    """Over each box, unless an earlier box's caption is there."""
    draw, font, pad = ImageDraw.Draw(image), ImageFont.load_default(14 * _FINE), 4 * _FINE
    rows, columns, _ = view(picture.boxes.corners()[:, 4:].mean(axis=1))
    taken = np.zeros(view.shape, bool)
    for label, caption, row, column in zip(
        picture.boxes.label, picture.captions(), rows, columns, strict=True
    ):
        text = " ".join(caption.split())
        half, top, bottom = int(font.getlength(text) / 2) + pad, max(row - 9 * _FINE, 0), row + 9 * _FINE
        if not (place := taken[top:bottom, max(column - half, 0) : column + half]).any():
            place[:] = True
            draw.rounded_rectangle((column - half, top, column + half, bottom), pad, class_colour(label))
            draw.text((column, row), text, "white", font, "mm")
