"""One object, as parts in its own frame, and where it stands."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from ohda.datasets.generator.dice import Span
from ohda.datasets.generator.shapes import POST, Shape
from ohda.geometry.boxes import UNLABELLED


class Surface(NamedTuple):
    """A level rectangle on which things can stand."""

    x: Span
    y: Span
    z: float


@dataclass(slots=True)
class Piece:
    """It faces +X, with +Y to its left and the origin under its middle. A whole mesh can be its one part."""

    depth: float
    width: float
    height: float
    label: str = UNLABELLED
    bulk: float = 1.0
    surface: Surface | None = None
    shapes: list[Shape] = field(default_factory=list)
    parts: list[float] = field(default_factory=list)  # nine numbers for each shape, as `add` takes them

    @property
    def extent(self) -> tuple[float, float, float]:
        """Where the front, the left side and the top are."""
        return self.depth / 2, self.width / 2, self.height

    def add(
        self, shape: Shape, x: Span, y: Span, z: Span, lean: float = 0, turn: float = 0, soft: float = 0
    ) -> None:
        """Stretch a shape over three spans.

        Its top then moves back by `lean`, it swings about the piece's axis by `turn`, and smooth noise
        moves its surface by up to `soft`.
        """
        self.shapes.append(shape)
        self.parts += (*x, *y, *z, lean, turn, soft)

    def add_pair(self, shape: Shape, x: Span, y: Span, z: Span, lean: float = 0, soft: float = 0) -> None:
        """A part and its mirror image on the other side."""
        self.add(shape, x, y, z, lean, soft=soft)
        self.add(shape, x, (-y[0], -y[1]), z, lean, soft=soft)

    def add_full(self, shape: Shape, z: Span, inset: float = 0, soft: float = 0) -> None:
        """A part that covers the footprint."""
        x, y, _ = self.extent
        self.add(shape, (inset - x, x - inset), (inset - y, y - inset), z, soft=soft)

    def add_legs(self, height: float, thickness: float, inset: float = 0) -> None:
        x, y = self.depth / 2 - inset, self.width / 2 - inset
        thickness *= self.bulk
        for along in ((-x, thickness - x), (x - thickness, x)):
            self.add_pair(POST, along, (y - thickness, y), (0, height))

    def offer_top(self, share: float = 1.0) -> None:
        """Let things stand on the middle `share` of the top."""
        x, y, h = self.extent
        self.surface = Surface(around(0, x * share), around(0, y * share), h)


class Pose(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float

    def moved(self, forward: float = 0, left: float = 0, up: float = 0, turn: float = 0) -> "Pose":
        x, y, z, yaw = self
        cos, sin = math.cos(yaw), math.sin(yaw)
        return Pose(x + cos * forward - sin * left, y + sin * forward + cos * left, z + up, yaw + turn)


class Placed(NamedTuple):
    piece: Piece
    pose: Pose


def around(middle: float, reach: float) -> Span:
    return middle - reach, middle + reach


def divide(span: Span, size: float, gap: float = 0) -> list[Span]:
    """Equal stretches of about `size`, each with half a gap at both ends."""
    start, end = span
    count = max(1, round((end - start) / size))
    step = (end - start) / count
    return [(start + i * step + gap / 2, start + (i + 1) * step - gap / 2) for i in range(count)]
