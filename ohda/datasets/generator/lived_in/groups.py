"""More furniture that belongs together."""

import math

from ohda.datasets.generator import groups as plain
from ohda.datasets.generator.piece import Placed, Pose, divide
from ohda.datasets.generator.plan import Plan


def bench_desks(plan: Plan) -> None:
    """One long top, with a workplace every metre or two."""
    dice, chair = plan.dice, plain.desk_chair(plan, swivel=0.8)
    for _ in range(3):
        top = plan.build("long desk" if dice.chance(0.6) else "long table")
        if desk := plan.against_wall(top, 0.7, fixed=True) or plan.in_the_open(top, 0.8):
            break
    else:
        return
    for start, end in divide((0, 1), dice.uniform(1.0, 1.7) / top.width):
        if dice.chance(0.45):
            tuck_under(plan, desk, "pedestal", dice.choice((start, end)))
        middle = (start + end) / 2
        if dice.chance(0.85):
            plain.seat(plan, desk, chair, desk.pose.moved(top.depth / 2, (middle - 0.5) * top.width), 2.5)
        for offset in dice.choice(((), (0,), (0,), (-0.3, 0.3))):
            at = (dice.uniform(0.1, 0.4), min(max(middle + offset / top.width, 0), 1))
            plan.on_top(desk, plan.build("monitor"), at, -offset + dice.within(0.2))
        plan.on_top(desk, plan.build(dice.choice(("keyboard", "laptop"))), (0.8, middle), dice.within(0.2))


def tuck_under(plan: Plan, table: Placed, role: str, across: float) -> None:
    """`across` runs from 0 at the table's right end to 1 at its left."""
    piece, top = plan.build(role), table.piece
    spare = top.width - piece.width - 0.16
    if spare > 0.5 and piece.height < min(top.height, 0.78) - 0.04:
        forward = (top.depth - piece.depth) / 2 - plan.dice.uniform(-0.03, 0.12)
        plan.put(piece, table.pose.moved(forward, (across - 0.5) * spare, turn=plan.skew()), host=table)


def seating_island(plan: Plan) -> None:
    """Matching sofas and armchairs around low tables, clear of the walls."""
    dice = plan.dice
    table = plan.build("coffee table" if dice.chance(0.7) else "end table")
    centre = plan.in_the_open(table, 1.0) or plan.in_the_open(table, 0.5)
    if centre is None:
        return
    sofa, armchair = plan.build("sofa"), plan.build("armchair")
    for quarter in range(4):
        seat = sofa if dice.chance(0.25 if quarter % 2 else 0.5) else armchair
        reach = (table.width if quarter % 2 else table.depth) / 2 + dice.uniform(0.3, 0.8) + seat.depth / 2
        pair = (seat.width + dice.uniform(0.04, 0.4)) / 2
        for left in (-pair, pair) if seat is armchair and dice.chance(0.45) else (dice.within(0.2),):
            pose = centre.pose.moved(turn=quarter * math.pi / 2).moved(
                reach, left, turn=math.pi + plan.skew(2)
            )
            if dice.chance(0.8) and (placed := plan.put(seat, pose)) and dice.chance(0.2):
                plan.beside(placed, plan.build("end table"), dice.side())


def lounge(plan: Plan) -> None:
    start = len(plan.placed)
    plain.lounge(plan)
    if len(plan.placed) > start and plan.dice.chance(0.3):
        sofa, console = plan.placed[start], plan.build("console")
        plan.put(console, sofa.pose.moved(-(sofa.piece.depth + console.depth) / 2 - 0.03, turn=math.pi))


def meeting_set(plan: Plan) -> None:
    """As large a table as the room allows."""
    for _ in range(6):
        if table := plan.in_the_open(plan.build("meeting table"), 0.7):
            return plain.surround(plan, table, plain.desk_chair(plan))
    plain.dining_set(plan)


def angled_seat(plan: Plan) -> None:
    plan.in_the_open(plan.build("armchair" if plan.dice.chance(0.8) else "sofa"), 0.05, aligned=False)


def bar(plan: Plan) -> None:
    if table := plan.in_the_open(plan.build("bar table"), 0.5):
        plain.surround(plan, table, plan.build("stool", height=plan.dice.uniform(0.62, 0.8)))


def chair_rows(plan: Plan) -> None:
    """As in a waiting room or a lecture room."""
    dice, chair = plan.dice, plain.desk_chair(plan, swivel=0.1)
    first = plan.in_the_open(chair, 0.3)
    pitch, gap, columns = chair.depth + dice.uniform(0.4, 0.7), dice.uniform(0.03, 0.25), dice.randint(2, 6)
    for row in range(dice.randint(1, 3) if first else 0):
        for column in range(columns):
            pose = first and first.pose.moved(-row * pitch, column * (chair.width + gap), turn=plan.skew(2))
            if pose and dice.chance(0.9):
                plan.put(chair, pose)


def joined_tables(plan: Plan) -> None:
    """Like tables pushed together, each of which is an object."""
    table, chair = plan.build("work table"), plain.desk_chair(plan, swivel=0.5)
    if first := plan.in_the_open(table, 0.9):
        poses = [
            first.pose.moved(-table.depth - 0.02, turn=math.pi),
            first.pose.moved(left=table.width + 0.02),
        ]
        others = [plan.put(table, pose) for pose in poses if plan.dice.chance(0.7)]
        for placed in filter(None, [first, *others]):
            plain.surround(plan, placed, chair)


def stack_aisles(plan: Plan) -> None:
    """Parallel book stacks, across one end of the room."""
    dice = plan.dice
    stack = plan.build("book stack", width=min(dice.uniform(1.8, 4.6), plan.breadth - 1.3))
    pitch, left = stack.depth + dice.uniform(0.8, 1.3), dice.within((plan.breadth - stack.width) / 2 - 0.05)
    for row in range(dice.randint(1, 4)):
        pose = Pose(1.5 - plan.length / 2 + row * pitch, left, 0, 0)
        plan.put_with_space(stack, pose, 0.6, 0.6)


def bookcases(plan: Plan) -> None:
    plain.repeat(plan, plan.against_wall(plan.build("bookshelf")), plan.dice.count(0.4), gap=0.02)


def cupboard_run(plan: Plan) -> None:
    """Base and wall cupboards, as offices, classrooms and laundries have them."""
    dice = plan.dice
    run = plan.build("sideboard", dice.uniform(0.45, 0.65), dice.uniform(1.0, 3.4), dice.uniform(0.72, 0.95))
    if (placed := plan.against_wall(run, 0.7, fixed=True)) and dice.chance(0.6):
        upper = plan.build("wall cabinets", width=run.width)
        plan.put(upper, placed.pose.moved((upper.depth - run.depth) / 2, up=dice.uniform(1.3, 1.5)))


def machines(plan: Plan) -> None:
    plain.repeat(plan, plan.against_wall(plan.build("appliance")), plan.dice.randint(1, 3), gap=0.04)
