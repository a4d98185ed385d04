"""Furniture that belongs together. Each group places as much of itself as there is room for."""

import math

from ohda.datasets.generator.piece import Piece, Placed, Pose, divide
from ohda.datasets.generator.plan import Plan
from ohda.datasets.generator.space import Volume


def double_bed(plan: Plan) -> None:
    bed = plan.build("bed")
    placed = plan.against_wall(bed, 0.45, sides=0.6) or plan.against_wall(bed, 0.3)
    if placed:
        flank(plan, placed, "nightstand", 0.8)
    else:
        single_bed(plan)


def single_bed(plan: Plan) -> None:
    dice = plan.dice
    bed = plan.build("bunk bed" if dice.chance(0.12) else "single bed")
    placed = None
    for _ in range(6 if dice.chance(0.5) else 0):
        if not placed and (spot := plan.spot_on_wall(bed.depth, cornered=0.7)):
            wall, along = spot
            lengthwise = wall.start.moved(bed.width / 2 + 0.04, along, turn=dice.side() * math.pi / 2)
            placed = plan.put_with_space(bed, lengthwise, 0)
    if placed := placed or plan.against_wall(bed, 0.3):
        flank(plan, placed, "nightstand", 0.55)


def twin_beds(plan: Plan) -> None:
    """A hotel's two beds, with one nightstand between them."""
    bed = plan.build("bed", width=plan.dice.uniform(1.1, 1.55))
    if first := plan.against_wall(bed, 0.6, sides=0.3):
        for side in (1, -1):
            if plan.beside(first, bed, side, gap=0.8):
                plan.beside(first, plan.build("nightstand"), side, gap=0.08)
                return
        flank(plan, first, "nightstand", 0.9)


def lounge(plan: Plan) -> None:
    dice = plan.dice
    cornered = dice.chance(0.2)
    piece = plan.build("corner sofa" if cornered else "sofa")
    sofa = plan.in_the_open(piece, 0.7) if dice.chance(0.2) else None
    sofa = sofa or plan.against_wall(piece, front=0.3 if cornered else 1.1) or plan.in_the_open(piece, 0.3)
    if sofa is None:
        return
    table = plan.build("coffee table")
    seat_front = 1 - piece.depth / 2 if cornered else piece.depth / 2
    forward = seat_front + dice.uniform(0.25, 0.5) + table.depth / 2
    left = piece.width / 2 - 1.15 - table.width / 2 if cornered else dice.within(0.2)
    middle = sofa.pose.moved(forward, left)
    if dice.chance(0.8):
        plan.put(table, middle.moved(turn=plan.skew(2)), host=sofa)
    flank(plan, sofa, "end table", 0.35)
    other = plan.build("armchair" if dice.chance(0.65) else "sofa")
    for bearing in (math.pi / 2, -math.pi / 2, 0):
        if dice.chance(0.4):
            distance = (
                (table.width if bearing else table.depth) / 2 + dice.uniform(0.45, 0.8) + other.depth / 2
            )
            pose = middle.moved(other.width / 4, turn=bearing).moved(distance, turn=math.pi + plan.skew(5))
            plan.put(other, pose)


def reading_corner(plan: Plan) -> None:
    piece = plan.build("armchair")
    chair = (
        plan.against_wall(piece) if plan.dice.chance(0.65) else plan.in_the_open(piece, 0.2, aligned=False)
    )
    if chair is None:
        return
    side = plan.dice.side()
    neighbour = plan.beside(chair, plan.build(plan.dice.choice(("end table", "floor lamp"))), side, gap=0.08)
    if plan.dice.chance(0.4):
        plan.beside(neighbour or chair, piece, side, gap=0.08)


def television(plan: Plan) -> None:
    if stand := plan.against_wall(plan.build(plan.dice.choice(("tv stand", "dresser", "sideboard"))), 0.8):
        plan.on_top(stand, plan.build("tv"), at=(0.4, 0.5))


def workplace(plan: Plan) -> None:
    desk = plan.build("corner desk" if plan.dice.chance(0.15) else "desk")
    if placed := plan.against_wall(desk, front=0.75):
        equip_desk(plan, placed, desk_chair(plan))


def desk_row(plan: Plan) -> None:
    """Matching desks side by side along a wall, or face to face in the open."""
    dice, desk, chair = plan.dice, plan.build("desk"), desk_chair(plan)
    first = plan.in_the_open(desk, 1.0) if dice.chance(0.4) else plan.against_wall(desk, front=0.8)
    if first is None:
        return
    desks = [first]
    for forward, left in ((0, 1), (0, -1), (-1, 0), (-1, 1), (-1, -1)):
        pose = first.pose.moved(
            forward * (desk.depth + 0.08), left * (desk.width + 0.02), turn=forward * math.pi
        )
        legroom = Volume(pose.moved(desk.depth / 2 + 0.3), 0.6, desk.width, 1)
        if dice.chance(0.65) and plan.is_free(legroom) and (placed := plan.put(desk, pose)):
            desks.append(placed)
    if dice.chance(0.3):
        plan.put(plan.build("partition", 0.05, desk.width), first.pose.moved(-desk.depth / 2 - 0.04))
    for placed in desks:
        equip_desk(plan, placed, chair)


def dining_set(plan: Plan) -> None:
    table = plan.build("round table" if plan.dice.chance(0.35) else "dining table")
    if placed := plan.in_the_open(table, 0.65) or plan.against_wall(table, 0.6, sides=0.4):
        surround(plan, placed, plan.build("dining chair"))


def meeting_set(plan: Plan) -> None:
    if placed := plan.in_the_open(plan.build("meeting table"), 0.75):
        surround(plan, placed, desk_chair(plan))
    else:
        dining_set(plan)


def table_rows(plan: Plan) -> None:
    """A classroom's tables, with chairs on one side."""
    dice, table, chair = plan.dice, plan.build("work table"), desk_chair(plan, swivel=0.3)
    for row in divide((1.0 - plan.length / 2, plan.length / 2 - 0.3), table.depth + dice.uniform(1.0, 1.4)):
        for column in divide((0.2 - plan.breadth / 2, plan.breadth / 2 - 0.2), table.width + 0.6):
            pose = Pose(row[0] + table.depth / 2, sum(column) / 2, 0, plan.skew())
            if dice.chance(0.9) and (placed := plan.put(table, pose, walkways=True)):
                seat_along(plan, placed, chair, bearing=0)


def spare_chairs(plan: Plan) -> None:
    chair = desk_chair(plan, swivel=0.3)
    if plan.dice.chance(0.4):
        plan.in_the_open(chair, 0.05, aligned=False)
    else:
        repeat(plan, plan.against_wall(chair, 0.3), plan.dice.randint(0, 3), gap=plan.dice.uniform(0.03, 0.2))


def file_cabinets(plan: Plan) -> None:
    repeat(plan, plan.against_wall(plan.build("file cabinet")), plan.dice.count(0.7), gap=0.01)


def book_stacks(plan: Plan) -> None:
    shelves = plan.build("library shelves")
    if plan.dice.chance(0.6):
        plan.against_wall(shelves, 0.7, fixed=True)
    else:
        plan.in_the_open(shelves, 0.7)


def repeat(plan: Plan, first: Placed | None, count: int, gap: float) -> None:
    side, last = plan.dice.side(), first
    for _ in range(count):
        last = last and plan.beside(last, last.piece, side, gap)


def flank(plan: Plan, anchor: Placed, role: str, chance: float) -> None:
    piece = plan.build(role)
    for side in (1, -1):
        placed = plan.dice.chance(chance) and plan.beside(anchor, piece, side, plan.dice.uniform(0.03, 0.14))
        if placed and plan.dice.chance(0.55):
            plan.on_top(placed, plan.build("table lamp"))


def desk_chair(plan: Plan, swivel: float = 0.65) -> Piece:
    return plan.build("office chair" if plan.dice.chance(swivel) else "dining chair")


def equip_desk(plan: Plan, desk: Placed, chair: Piece) -> None:
    dice, surface = plan.dice, desk.piece.surface
    edge = surface.x[1] if surface else desk.piece.depth / 2
    if dice.chance(0.88):
        # To the right of the middle, because drawers and wings are on the left.
        seat(plan, desk, chair, desk.pose.moved(edge, -dice.uniform(0, 0.2) * desk.piece.width), looseness=2)
    if dice.chance(0.6):
        monitor = plan.build("monitor")
        for across in dice.choice(((0.5,), (0.3,), (0.1, 0.85))):
            plan.on_top(desk, monitor, (dice.uniform(0.15, 0.4), across), dice.within(0.3))
        plan.on_top(desk, plan.build("keyboard"), (0.8, 0.4), dice.within(0.15))
    elif dice.chance(0.5):
        plan.on_top(desk, plan.build("laptop"), (0.6, 0.4), dice.within(0.4))
    if dice.chance(0.25):
        plan.beside(desk, plan.build("file cabinet"), dice.side())


def surround(plan: Plan, table: Placed, chair: Piece) -> None:
    for quarter in range(4):
        if quarter % 2 == 0 or plan.dice.chance(0.6):
            seat_along(plan, table, chair, quarter * math.pi / 2)


def seat_along(plan: Plan, table: Placed, chair: Piece, bearing: float) -> None:
    x, y, _ = table.piece.extent
    distance, reach = (x, y) if abs(math.cos(bearing)) > 0.5 else (y, x)
    for place in divide((-reach, reach), chair.width + 0.28):
        if plan.dice.chance(0.87):
            edge = table.pose.moved(turn=bearing).moved(distance, sum(place) / 2 + plan.dice.within(0.05))
            seat(plan, table, chair, edge)


def seat(plan: Plan, table: Placed, chair: Piece, edge: Pose, looseness: float = 1) -> None:
    """`edge` faces away from the table. The further a chair is pulled out, the further it may be turned."""
    dice = plan.dice
    for _ in range(3):
        out = dice.random() ** 1.5 * (0.3 + 1.5 * plan.style.pulled_out)
        turn = plan.skew(2) + dice.gauss(0, 0.9 * out * looseness)
        # The seat may go under the top, but the nearer end of the backrest stays outside.
        backrest = chair.depth / 2 * math.cos(turn) - chair.width / 2 * abs(math.sin(turn))
        distance = max(out + 0.2 - chair.depth / 2, 0.14 - backrest)
        if plan.put(chair, edge.moved(distance, turn=math.pi + turn), host=table):
            return
