"""Fitted kitchens and public washrooms."""

import math

from ohda.datasets.generator.fittings import add_counter, hang_above
from ohda.datasets.generator.piece import Piece, Placed
from ohda.datasets.generator.plan import Plan, Wall
from ohda.datasets.generator.shapes import BACKLESS, HANGING
from ohda.datasets.generator.space import Volume

_OVER_APPLIANCES = 1.88  # where the cupboards over a fridge or a hood begin


def kitchen(plan: Plan) -> None:
    """Units along one to three walls, and perhaps an island."""
    dice = plan.dice
    appliances = ["fridge", "stove", *["appliance"] * dice.chance(0.6), *["tall cabinet"] * dice.chance(0.3)]
    dice.shuffle(appliances)
    units = [unit for appliance in appliances for unit in ("base cabinets", appliance)][dice.chance(0.4) :]
    units += ["base cabinets"]
    walls = sorted(plan.walls, key=lambda wall: len(wall.holes) - 0.5 * wall.length + 1.5 * dice.random())
    hung_at, height = dice.uniform(1.3, 1.55), dice.uniform(0.6, 1.0)
    for wall in walls[: dice.choice((1, 2, 2, 3))]:
        row = _line_wall(plan, wall, units or ["base cabinets"])
        if dice.chance(0.9):
            _hang_cabinets(plan, row, hung_at, min(height, plan.height - hung_at - 0.01))
    island = plan.build("sideboard", dice.uniform(0.6, 1.0), dice.uniform(0.9, 2.2), 0.88)
    if dice.chance(0.3) and (placed := plan.in_the_open(island, 0.5)):
        add_counter(plan, placed, sink=False)


def stalls(plan: Plan) -> None:
    """A row of cubicles. ScanNet counts their doors as doors."""
    dice, side = plan.dice, plan.build("stall wall")
    width, lift, count = dice.uniform(0.85, 1.3), dice.uniform(0.15, 0.32), dice.randint(1, 3)
    for _ in range(6):
        spot = plan.spot_on_wall(count * width + 0.1, cornered=0.8)
        if spot and plan.is_free(Volume(spot[0].pose(side, spot[1]), side.depth, count * width, 2)):
            break
    else:
        return
    wall, start = spot[0], spot[1] - count * width / 2
    for number in range(count + 1):
        plan.put(side, wall.pose(side, start + number * width, lift))
    for number in range(count):
        toilet, door = plan.build("toilet"), plan.build("stall door", width=0.7 * width, height=side.height)
        plan.put(toilet, wall.pose(toilet, start + (number + 0.5) * width))
        hinge = wall.start.moved(side.depth + 0.05, start + (number + 0.15) * width, lift)
        post = plan.build("stall wall", 0.04, 0.26 * width, side.height + lift)
        for edge in (number, number + 1):
            plan.put(post, wall.start.moved(side.depth + 0.05, start + edge * width))
        swing = dice.choice((0, dice.within(0.3), dice.within(math.pi / 2)))
        plan.placed.append(Placed(door, hinge.moved(turn=swing).moved(left=door.width / 2)))
    plan.block(wall.pose(side, spot[1]), side.depth + 0.8, count * width, 1.2)


def _line_wall(plan: Plan, wall: Wall, units: list[str]) -> list[Placed]:
    """Take units from the list and set them in a row, stepping past whatever is in the way."""
    dice, along, row = plan.dice, 0.01, []
    while units and (left := wall.length - along - 0.01) > 0.35:
        role, width = units[0], dice.choice((dice.uniform(0.35, 1.0), dice.uniform(0.9, 2.6)))
        is_run = role == "base cabinets"
        piece = plan.build(role, width=(left if width > left - 0.5 else width) if is_run else None)
        placed = plan.put(piece, wall.pose(piece, along + piece.width / 2))
        if placed is None:
            along += 0.07
            continue
        plan.keep_clear(placed.pose.moved(piece.depth / 2 + 0.35), 0.7, piece.width)
        along += piece.width + 0.005
        if role == "appliance" or (is_run and piece.surface is None):
            add_counter(plan, placed, sink=is_run and piece.width > 1 and dice.chance(0.6))
        elif role == "stove":
            hang_above(plan, placed, "hood", 1.45)
        row.append(placed)
        del units[0]
    return row


def _hang_cabinets(plan: Plan, row: list[Placed], up: float, height: float) -> None:
    """Neighbours are mostly one object, with shorter cupboards bridging the fridge and the hood."""
    runs: list[list[Placed]] = []
    last = None
    for piece, pose in row:
        joined = last and math.dist(last.pose[:2], pose[:2]) < (last.piece.width + piece.width) / 2 + 0.05
        if joined and plan.dice.chance(0.8):
            runs[-1].append(Placed(piece, pose))
        else:
            runs.append([Placed(piece, pose)])
        last = Placed(piece, pose)
    for run in runs:
        if not _hang_run(plan, run, up, height):
            for below in run:
                if below.piece.height < 1:
                    hang_above(plan, below, "wall cabinets", up)


def _hang_run(plan: Plan, run: list[Placed], up: float, height: float) -> bool:
    first, top = run[0], up + height
    piece = Piece(plan.dice.uniform(0.3, 0.4), sum(below.width for below, _ in run), height, "cabinet")
    pose = first.pose.moved((piece.depth - first.piece.depth) / 2, (piece.width - first.piece.width) / 2, up)
    x, y, _ = piece.extent
    volumes, start = [], -y
    for below, _ in run:
        across, start = (start, start + below.width), start + below.width
        for bottom in (0, _OVER_APPLIANCES - up):
            space = (
                pose.moved(left=sum(across) / 2, up=bottom),
                piece.depth,
                below.width - 0.04,
                height - bottom,
            )
            if height - bottom > 0.2 and plan.is_free(Volume(*space)):
                piece.add(HANGING, (-x, x), across, (bottom, height))
                volumes.append(space)
                break
        else:
            return False
    for space in volumes:
        plan.block(*space)
    plan.placed.append(Placed(piece, pose))
    if plan.height - top > 0.1 and plan.dice.chance(0.4):
        soffit = plan.build("soffit", piece.depth + 0.03, piece.width, plan.height - top - 0.01)
        plan.put(soffit, pose.moved(0.015, up=height))
    else:
        piece.add_full(BACKLESS, (height - 0.02, height))
    return True
