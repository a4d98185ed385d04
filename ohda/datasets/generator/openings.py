"""Doors and windows: cutting them into the walls, and what hangs and stands around them."""

import math

from ohda.datasets.generator.piece import Piece, Placed, around
from ohda.datasets.generator.plan import Plan, Wall
from ohda.datasets.generator.shapes import TOP
from ohda.datasets.generator.space import Volume

_MARGIN = 0.1  # of wall, on both sides of an opening
SILL_FURNITURE = 1.3  # anything lower may stand in front of a window


def add_door(plan: Plan, role: str | None = None) -> None:
    dice = plan.dice
    role = role or ("door" if dice.chance(0.6) else "doorway")
    frame = plan.build(role)
    spot = cut(plan, frame, sill=0, cornered=0.5)
    if spot is None:
        return
    wall, along = spot
    if role == "doorway":
        add_floor_beyond(plan, frame, wall, along)
        if dice.chance(0.75):
            add_open_leaf(plan, frame, wall, along)
    plan.block(wall.start.moved(0.3, along), 0.6, frame.width, frame.height)


def add_window(plan: Plan) -> Placed | None:
    dice = plan.dice
    window = plan.build("wide window" if plan.area > 14 and dice.chance(0.25) else "window")
    sill = min(dice.uniform(0.7, 1.1), plan.height - window.height - 0.1)
    spot = cut(plan, window, sill, cornered=0)
    if spot is None:
        return None
    wall, along = spot
    above = sill + window.height - SILL_FURNITURE
    plan.block(wall.start.moved(0.15, along, SILL_FURNITURE), 0.3, window.width, above)
    return plan.placed[-1]


def dress_window(plan: Plan, window: Placed) -> None:
    """Curtains and a radiator, where the furniture has left room."""
    dice, (piece, pose) = plan.dice, window
    foot = pose.moved(piece.depth / 2, up=-pose.z)
    if dice.chance(0.35):
        top = min(plan.height, pose.z + piece.height + 0.15)
        hem = dice.choice((0.05, max(0.05, pose.z - 0.1)))
        for side in (1, -1):
            curtain = plan.build("curtain", width=piece.width * dice.uniform(0.15, 0.45), height=top - hem)
            across = side * (piece.width / 2 + 0.15 - curtain.width / 2)
            hung = foot.moved(0.05 + curtain.depth / 2, across, hem)
            # Only the lower end can meet furniture: the window keeps the space above it free.
            if plan.is_free(Volume(hung, curtain.depth, curtain.width, SILL_FURNITURE - hem)):
                plan.placed.append(Placed(curtain, hung))
    if dice.chance(0.35) and pose.z > 0.55:
        radiator = plan.build("radiator", height=pose.z - dice.uniform(0.08, 0.2))
        plan.put(radiator, foot.moved(0.02 + radiator.depth / 2))


def cut(plan: Plan, piece: Piece, sill: float, cornered: float) -> tuple[Wall, float] | None:
    for _ in range(8):
        spot = plan.spot_on_wall(piece.width + 2 * _MARGIN, cornered)
        if spot is None:
            break
        if cut_at(plan, piece, *spot, sill):
            return spot
    return None


def cut_at(plan: Plan, piece: Piece, wall: Wall, along: float, sill: float) -> bool:
    start, end = around(along, piece.width / 2)
    apart = all(end + _MARGIN < other[0] or other[1] + _MARGIN < start for other, _ in wall.holes)
    space = Volume(wall.start.moved(0.4, along), 0.6, piece.width, 2)
    if not (apart and start > 0 and end < wall.length and plan.is_free(space)):
        return False
    wall.holes.append(((start, end), (sill, sill + piece.height)))
    plan.placed.append(Placed(piece, wall.pose(piece, along, sill, gap=-piece.depth)))
    return True


def add_open_leaf(plan: Plan, frame: Piece, wall: Wall, along: float) -> None:
    """ScanNet labels an open leaf and its frame as two doors. It is hinged on the nearer corner's side."""
    leaf = plan.build("door leaf", width=frame.width - 0.12, height=frame.height - 0.06)
    side = 1 if along > wall.length / 2 else -1
    hinge = wall.start.moved(0.09, along + side * leaf.width / 2)
    for degrees in (plan.dice.choice((plan.dice.uniform(35, 175), plan.dice.uniform(80, 100))), 88):
        if plan.put(leaf, hinge.moved(turn=side * math.radians(degrees)).moved(left=-side * leaf.width / 2)):
            return


def add_floor_beyond(plan: Plan, frame: Piece, wall: Wall, along: float) -> None:
    """What a scanner sees of the next room. It is not marked as floor, so that nothing is put there."""
    patch = Piece(plan.dice.uniform(0.2, 0.9), frame.width, 0)
    patch.add_full(TOP, (0, 0))
    plan.structure.append(Placed(patch, wall.pose(patch, along, gap=-patch.depth)))
