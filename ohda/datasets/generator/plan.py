"""A room being furnished: its walls, what stands where, and the ways of finding a free place."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from ohda.datasets.generator.catalogue import build
from ohda.datasets.generator.dice import Dice, Span
from ohda.datasets.generator.piece import Piece, Placed, Pose
from ohda.datasets.generator.space import Volume
from ohda.datasets.generator.style import Style

CORNERS = ((-1, -1), (-1, 1), (1, 1), (1, -1))
Notches = dict[tuple[int, int], tuple[float, float]]
"""For each corner that is cut out of a room, by its signs, the point that juts into the room."""

_TRIES = 14
_WALKWAY_HEIGHT = 1.2


@dataclass
class Wall:
    start: Pose  # faces into the room; the wall runs to its left
    length: float
    holes: list[tuple[Span, Span]] = field(default_factory=list)  # along and up

    def pose(self, piece: Piece, along: float, up: float = 0, gap: float = 0.01) -> Pose:
        """Where a piece stands with its back to the wall."""
        return self.start.moved(piece.depth / 2 + gap, along, up)


class Plan:
    def __init__(self, size: tuple[float, float, float], style: Style, dice: Dice, notches: Notches) -> None:
        self.length, self.breadth, self.height = size
        self.style, self.dice = style, dice
        self.placed: list[Placed] = []
        self.structure: list[Placed] = []  # what belongs to no object
        self._solids: dict[Pose, Volume] = {}
        self._walkways: list[Volume] = []
        x, y = self.length / 2, self.breadth / 2
        corners = []
        for sx, sy in CORNERS:
            if (sx, sy) not in notches:
                corners.append((sx * x, sy * y))
                continue
            inner_x, inner_y = notches[sx, sy]
            corners += [(inner_x, sy * y), (inner_x, inner_y), (sx * x, inner_y)][:: sx * sy]
            middle = Pose((sx * x + inner_x) / 2, (sy * y + inner_y) / 2, 0, 0)
            self.block(middle, x - sx * inner_x, y - sy * inner_y, self.height)
        self.floors = _floor_strips(x, y, notches)
        self.area = sum((x1 - x0) * (y1 - y0) for (x0, x1), (y0, y1) in self.floors)
        self.walls = [
            Wall(Pose(x0, y0, 0, math.atan2(x0 - x1, y1 - y0)), math.hypot(x1 - x0, y1 - y0))
            for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True)
        ]

    def build(
        self, role: str, depth: float | None = None, width: float | None = None, height: float | None = None
    ) -> Piece:
        return build(role, self.style, self.dice, depth, width, height)

    def skew(self, looseness: float = 1) -> float:
        return math.radians(self.dice.gauss(0, self.style.skew * looseness))

    def block(self, pose: Pose, depth: float, width: float, height: float) -> None:
        self._solids[pose] = Volume(pose, depth, width, height)

    def keep_clear(self, pose: Pose, depth: float, width: float) -> None:
        """Leave floor for people to use. Chairs and loose things may still end up there."""
        self._walkways.append(Volume(pose, depth, width, _WALKWAY_HEIGHT))

    def is_free(self, volume: Volume, host: Placed | None = None, walkways: bool = False) -> bool:
        """Whether a volume is inside the room and meets nothing but its host, nor `walkways` if asked."""
        if (
            abs(volume.x) + volume.reach_x > self.length / 2
            or abs(volume.y) + volume.reach_y > self.breadth / 2
        ):
            return False
        if volume.top > self.height or (walkways and volume.meets_any(self._walkways)):
            return False
        own = self._solids.get(host.pose) if host else None
        return not volume.meets_any(
            [s for s in self._solids.values() if s is not own] if own else self._solids.values()
        )

    def put(
        self, piece: Piece, pose: Pose, host: Placed | None = None, walkways: bool = False
    ) -> Placed | None:
        """Place a piece if there is room. It may reach into its host, as a chair does under a table."""
        volume = Volume(pose, piece.depth, piece.width, piece.height)
        if not self.is_free(volume, host, walkways):
            return None
        self._solids[pose] = volume
        self.placed.append(Placed(piece, pose))
        return self.placed[-1]

    def put_with_space(
        self, piece: Piece, pose: Pose, front: float, back: float = 0, sides: float = 0
    ) -> Placed | None:
        """Place a piece off the walkways, with free floor around it that becomes a walkway itself."""
        space = pose.moved((front - back) / 2), piece.depth + front + back, piece.width + 2 * sides
        if not self.is_free(Volume(*space, min(piece.height, _WALKWAY_HEIGHT))):
            return None
        placed = self.put(piece, pose, walkways=True)
        if placed and front:
            self.keep_clear(*space)
        return placed

    def spot_on_wall(self, width: float, cornered: float = 0) -> tuple[Wall, float] | None:
        """A wall, and where along it the middle of something could go. `cornered` is a probability."""
        walls = [wall for wall in self.walls if wall.length > width + 0.04]
        if not walls:
            return None
        wall = self.dice.choices(walls, [wall.length for wall in walls])[0]
        ends = (width / 2 + 0.02, wall.length - width / 2 - 0.02)
        return wall, self.dice.choice(ends) if self.dice.chance(cornered) else self.dice.uniform(*ends)

    def against_wall(
        self, piece: Piece, front: float = 0.5, sides: float = 0, up: float = 0, fixed: bool = False
    ) -> Placed | None:
        """Anywhere along the walls. What is neither `fixed` nor hung `up` stands a little askew."""
        for _ in range(_TRIES):
            skew, gap = 0.0, 0.005
            if not fixed and not up:
                skew = self.skew(1 / max(1, piece.width, piece.depth))
                gap += 0.015 + self.style.pulled_out * self.dice.random() ** 3 + abs(skew) * piece.width / 2
            spot = self.spot_on_wall(
                piece.width + 2 * sides + abs(skew) * (piece.depth + 2 * front), cornered=0.35
            )
            if spot is None:
                continue
            wall, along = spot
            pose = wall.pose(piece, along, up, gap).moved(turn=skew)
            if placed := self.put_with_space(piece, pose, front, sides=sides):
                return placed
        return None

    def in_the_open(self, piece: Piece, space: float = 0, aligned: bool = True) -> Placed | None:
        """Anywhere on the floor, with `space` on all sides."""
        dice = self.dice
        for _ in range(2 * _TRIES):
            quarters = dice.randrange(4)
            yaw = quarters * math.pi / 2 + self.skew(1.5) if aligned else dice.uniform(0, math.tau)
            x, y = (piece.width, piece.depth) if quarters % 2 else (piece.depth, piece.width)
            pose = Pose(
                dice.within((self.length - x) / 2 - space),
                dice.within((self.breadth - y) / 2 - space),
                0,
                yaw,
            )
            if placed := self.put_with_space(piece, pose, space, space, 0.7 * space):
                return placed
        return None

    def beside(self, anchor: Placed, piece: Piece, side: int, gap: float = 0.03) -> Placed | None:
        """To the anchor's left (1) or right (-1), with their backs in line."""
        forward, left = (piece.depth - anchor.piece.depth) / 2, (anchor.piece.width + piece.width) / 2 + gap
        # The anchor may be askew, which would swing a neighbour into the wall.
        for step in (0, 0.05, 0.12):
            if placed := self.put(piece, anchor.pose.moved(forward + step, side * left)):
                return placed
        return None

    def on_top(
        self, host: Placed, piece: Piece, at: tuple[float, float] | None = None, turn: float = 0
    ) -> Placed | None:
        """`at` is a place on the host's surface, from 0 to 1 back to front and right to left."""
        if host.piece.surface is None:
            return None
        (x0, x1), (y0, y1), z = host.piece.surface
        spare_x, spare_y = x1 - x0 - piece.depth, y1 - y0 - piece.width
        if min(spare_x, spare_y) < -0.02:
            return None
        u, v = at or (self.dice.random(), self.dice.random())
        x, y = x0 + piece.depth / 2 + u * spare_x, y0 + piece.width / 2 + v * spare_y
        return self.put(piece, host.pose.moved(x, y, z, turn), host)


def _floor_strips(x: float, y: float, notches: Notches) -> list[tuple[Span, Span]]:
    strips = []
    for along in pairwise(sorted({-x, x, *(inner_x for inner_x, _ in notches.values())})):
        ends = {-1: -y, 1: y}
        for (sx, sy), (inner_x, inner_y) in notches.items():
            if sx * (sum(along) / 2 - inner_x) > 0:
                ends[sy] = inner_y
        strips.append((along, (ends[-1], ends[1])))
    return strips
