"""What is built in: kitchen units and bathroom fittings. As in ScanNet, a run of cabinets is one object."""

from ohda.datasets.generator.piece import Placed
from ohda.datasets.generator.plan import Plan, Wall


def kitchen(plan: Plan) -> None:
    """Units along the wall with the fewest openings, and often along a second one."""
    dice = plan.dice
    first, second, *_ = sorted(
        plan.walls, key=lambda wall: len(wall.holes) - 0.3 * wall.length + dice.random()
    )
    units = ["base cabinets", "stove", "base cabinets", dice.choice(("appliance", "fridge")), "base cabinets"]
    if "fridge" not in units:
        units.insert(dice.choice((0, len(units))), "fridge")
    _line_wall(plan, first, units)
    if dice.chance(0.7):
        _line_wall(plan, second, units)
    if dice.chance(0.25) and (island := plan.in_the_open(plan.build("sideboard", 0.7, height=0.88), 0.8)):
        add_counter(plan, island, sink=False)


def kitchenette(plan: Plan) -> None:
    run = plan.build("base cabinets", width=plan.dice.uniform(1.0, 2.6))
    if placed := plan.against_wall(run, 0.8, fixed=True):
        _complete_run(plan, placed)
        plan.beside(placed, plan.build(plan.dice.choice(("fridge", "appliance"))), plan.dice.side())


def bathroom(plan: Plan) -> None:
    dice = plan.dice
    bath = plan.against_wall(plan.build("bath"), 0.3, fixed=True) if dice.chance(0.65) else None
    if bath and dice.chance(0.6):
        x, y, h = bath.piece.extent
        curtain = plan.build("curtain", width=dice.uniform(0.4, 2 * y), height=1.95 - h)
        plan.put(curtain, bath.pose.moved(x - 0.06, dice.side() * (y - curtain.width / 2), h))
    vanity = plan.against_wall(plan.build("vanity"), fixed=True) if dice.chance(0.7) else None
    if vanity:
        add_counter(plan, vanity, sink=True)
        hang_above(plan, vanity, "picture", 1.15)
    else:
        plan.against_wall(plan.build("basin"), fixed=True)
    plan.against_wall(plan.build("toilet"), 0.4, sides=0.12, fixed=True)


def _line_wall(plan: Plan, wall: Wall, units: list[str]) -> None:
    """Take units from the list and set them in a row, stepping past whatever is in the way."""
    along = 0.01
    while units and (left := wall.length - along - 0.01) > 0.45:
        is_run = units[0] == "base cabinets"
        width = plan.dice.uniform(0.5, 2.2)
        # A run takes the rest of the wall rather than leave a useless gap.
        piece = plan.build(units[0], width=(left if width > left - 0.6 else width) if is_run else None)
        placed = plan.put(piece, wall.pose(piece, along + piece.width / 2))
        if placed is None:
            along += 0.13
            continue
        plan.keep_clear(placed.pose.moved(piece.depth / 2 + 0.4), 0.8, piece.width)
        along += piece.width + 0.005
        if is_run:
            _complete_run(plan, placed)
        elif units[0] == "stove":
            hang_above(plan, placed, "hood", 1.55)
        del units[0]


def _complete_run(plan: Plan, run: Placed) -> None:
    add_counter(plan, run, sink=run.piece.width > 1.1 and plan.dice.chance(0.6))
    if plan.dice.chance(0.85):
        hang_above(plan, run, "wall cabinets", plan.dice.uniform(1.35, 1.48))


def add_counter(plan: Plan, cabinet: Placed, sink: bool) -> None:
    piece, pose = cabinet
    counter = plan.build("sink counter" if sink else "counter", piece.depth + 0.02, piece.width)
    placed = Placed(counter, pose.moved(0.01, up=piece.height))
    plan.placed.append(placed)
    if piece.width > 0.9 and not sink and plan.dice.chance(0.4):
        plan.on_top(placed, plan.build("microwave"), (0.2, plan.dice.random()))


def hang_above(plan: Plan, below: Placed, role: str, up: float) -> None:
    """Over the whole of a piece or, where a window or a corner is in the way, over one end."""
    for share, side in ((1, 0), (0.7, 1), (0.7, -1), (0.4, 1), (0.4, -1)):
        piece = plan.build(role, width=below.piece.width * share)
        pose = below.pose.moved(
            (piece.depth - below.piece.depth) / 2, side * (below.piece.width - piece.width) / 2, up
        )
        if piece.width < 0.35 or plan.put(piece, pose):
            return
