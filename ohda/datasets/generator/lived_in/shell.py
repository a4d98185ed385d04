"""The room itself: its outline, doors and windows, and what a scanner sees beyond them."""

import math

from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.kinds import Kind
from ohda.datasets.generator.openings import SILL_FURNITURE, add_floor_beyond, add_open_leaf, cut, cut_at
from ohda.datasets.generator.piece import Piece, Placed, Pose
from ohda.datasets.generator.plan import CORNERS, Plan, Wall
from ohda.datasets.generator.shapes import FRONT, TOP
from ohda.datasets.generator.style import Style


def empty_room(kind: Kind, style: Style, dice: Dice) -> Plan:
    """Corners are taken by ducts, closets and other rooms. One may leave no more than a passage."""
    sides = [dice.uniform(*kind.length), dice.uniform(*kind.breadth)]
    dice.shuffle(sides)
    x, y = sides[0] / 2, sides[1] / 2
    notches = {}
    if min(sides) > 2.9 and dice.chance(0.22):
        passage, entry = dice.uniform(1.05, 1.6), dice.uniform(0.9, 2.2)
        x += entry / 2
        notches[1, 1] = (x - entry, passage - y)
    for sx, sy in CORNERS[:2] if notches else CORNERS:
        if min(sides) > 2.4 and dice.chance(0.17):
            share = dice.uniform(0.1, 0.7)
            inner = [half - max(0.2, half * share * dice.uniform(0.5, 1)) for half in (x, y)]
            notches[sx, sy] = (sx * inner[0], sy * inner[1])
    plan = Plan((2 * x, 2 * y, dice.uniform(2.35, 3.0)), style, dice, notches)
    if dice.chance(0.3):
        ceiling = Piece(plan.length, plan.breadth, plan.height)
        for along, across in plan.floors:
            ceiling.add(TOP, along, across, (plan.height, plan.height))
        plan.structure.append(Placed(ceiling, Pose(0, 0, 0, 0)))
    return plan


def add_door(plan: Plan, role: str | None = None) -> None:
    dice = plan.dice
    role = role or dice.choices(("door", "doorway", "archway"), (6, 4, 0.6))[0]
    frame = plan.build(role)
    spot = cut(plan, frame, sill=0, cornered=0.6)
    if spot is None:
        return
    wall, along = spot
    if role in ("doorway", "archway"):
        _add_beyond(plan, frame, wall, along)
    if role == "doorway" and dice.chance(0.65):
        add_open_leaf(plan, frame, wall, along)
    elif role == "doorway" and dice.chance(0.6):
        _add_outward_leaf(plan, frame, wall, along)
    elif role == "door" and dice.chance(0.12):
        coat = plan.build("coat")
        plan.put(coat, wall.pose(coat, along + dice.within(0.15), 1.85 - coat.height))
    plan.block(wall.start.moved(0.3, along), 0.6, frame.width, frame.height)


def add_windows(plan: Plan) -> list[Placed]:
    """One window, or a row of like ones."""
    dice = plan.dice
    weights = (6, 0, 3, 0) if plan.area < 9 else (6, 2.5, 1, 0.8)
    role = dice.choices(("window", "wide window", "high window", "tall window"), weights)[0]
    window = plan.build(role)
    sills = {"high window": (1.25, 1.9), "tall window": (0.05, 0.4)}.get(role, (0.6, 1.15))
    sill = min(dice.uniform(*sills), plan.height - window.height - 0.04)
    spot = cut(plan, window, sill, cornered=0.2)
    if spot is None:
        return []
    wall, along = spot
    row, step = [plan.placed[-1]], dice.side() * (window.width + dice.uniform(0.3, 1.2))
    while dice.chance(0.3) and cut_at(plan, window, wall, along + step * len(row), sill):
        row.append(plan.placed[-1])
    low = max(sill, SILL_FURNITURE)
    for _, pose in row:
        plan.block(pose.moved(window.depth / 2 + 0.15, up=low - sill), 0.3, window.width, plan.height - low)
        for _ in range(dice.count(window.width) if window.depth > 0.15 and dice.chance(0.35) else 0):
            thing = plan.build(dice.choice(("bottle", "pot plant", "oddment")), depth=0.12)
            plan.placed.append(Placed(thing, pose.moved(0.02, dice.within(window.width / 2 - 0.18))))
    return row


def add_mirror(plan: Plan) -> None:
    mirror, sill = plan.build("mirror"), plan.dice.uniform(0.95, 1.3)
    if spot := cut(plan, mirror, sill, cornered=0.1):
        wall, along = spot
        plan.block(wall.start.moved(0.08, along, sill), 0.16, mirror.width, mirror.height)


def _add_outward_leaf(plan: Plan, frame: Piece, wall: Wall, along: float) -> None:
    if _is_outer(plan, wall):
        leaf = plan.build("door leaf", width=frame.width - 0.12, height=frame.height - 0.06)
        side, degrees = plan.dice.side(), plan.dice.choice((plan.dice.uniform(8, 100), 90))
        hinge = wall.start.moved(-frame.depth, along + side * leaf.width / 2)
        pose = hinge.moved(turn=-side * math.radians(degrees)).moved(left=-side * leaf.width / 2)
        plan.placed.append(Placed(leaf, pose))


def _add_beyond(plan: Plan, frame: Piece, wall: Wall, along: float) -> None:
    """A corridor's floor and its far wall."""
    if not _is_outer(plan, wall) or plan.dice.chance(0.35):
        return add_floor_beyond(plan, frame, wall, along)
    corridor = Piece(plan.dice.uniform(1.1, 2.2), frame.width + plan.dice.uniform(0.3, 1.6), 2.2)
    x, y, h = corridor.extent
    corridor.add_full(TOP, (0, 0))
    if plan.dice.chance(0.5):
        corridor.add(FRONT, (-x, -x), (-y, y), (0, h * plan.dice.uniform(0.4, 1)))
    plan.structure.append(Placed(corridor, wall.pose(corridor, along, gap=-corridor.depth)))


def _is_outer(plan: Plan, wall: Wall) -> bool:
    """Whatever is put behind a wall of a notch might reach back into the room."""
    x, y, *_ = wall.start.moved(-0.05, wall.length / 2)
    return abs(x) > plan.length / 2 or abs(y) > plan.breadth / 2
