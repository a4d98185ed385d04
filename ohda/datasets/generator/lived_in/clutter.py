"""What fills a real room besides its furniture. Much of it is as large and as square as a nightstand."""

from ohda.datasets.generator.clutter import add_clutter as add_plain_clutter
from ohda.datasets.generator.lived_in.groups import tuck_under
from ohda.datasets.generator.piece import Placed
from ohda.datasets.generator.plan import Plan

ON_FLOOR = ("boxes",) * 5 + ("equipment", "equipment", "bin", "luggage", "luggage", "mini fridge")
ON_TOPS = ("oddment",) * 5 + ("papers", "papers", "luggage", "printer", "bottle", "table lamp")
_UNDER_TABLES = ("computer", "bin", "luggage", "boxes")
_HUNG_AT = {"noticeboard": (0.8, 1.2), "hung shelves": (1.1, 1.6), "rail": (0.7, 1.3), "coat": (0.7, 1.2)}


def add_clutter(plan: Plan) -> None:
    dice, amount = plan.dice, plan.style.clutter
    for _ in range(dice.count((plan.length + plan.breadth) / 7)):
        role = dice.choice(list(_HUNG_AT))
        plan.against_wall(plan.build(role), front=0, up=dice.uniform(*_HUNG_AT[role]))
    if dice.chance(0.25):
        plan.against_wall(plan.build("heater"), front=0, fixed=True)
    for host in list(plan.placed):
        _use(plan, host, amount)
    for _ in range(dice.count(amount * plan.area / 12)):
        piece = plan.build(dice.choice(ON_FLOOR))
        placed = plan.against_wall(piece, 0) if dice.chance(0.8) else plan.in_the_open(piece, aligned=False)
        if placed and dice.chance(0.4):
            plan.beside(placed, plan.build(dice.choice(ON_FLOOR)), dice.side())
    add_plain_clutter(plan)


def _use(plan: Plan, host: Placed, amount: float) -> None:
    dice, (piece, pose) = plan.dice, host
    if piece.label == "desk" and piece.depth < 1:
        if dice.chance(0.25):
            tuck_under(plan, host, "pedestal", dice.choice((0, 1)))
        for _ in range(dice.count(0.4 * amount * piece.width)):
            tuck_under(plan, host, dice.choice(_UNDER_TABLES), dice.random())
    if piece.label == "chair" and dice.chance(0.06 * amount):
        coat = plan.build("coat", 0.16, piece.width, dice.uniform(0.35, 0.6))
        plan.put(coat, pose.moved(0.05 - piece.depth / 2, up=piece.height - coat.height + 0.02), host)
    elif piece.label in ("bed", "sofa"):
        for _ in range(dice.count(0.5 * amount)):
            plan.on_top(host, plan.build(dice.choice(("clothes", "luggage"))), turn=dice.within(1))
    elif piece.surface and piece.label != "chair":
        busy = 2.5 if piece.label == "desk" else 0.7 if piece.label == "table" else 1.5
        for _ in range(dice.count(busy * amount * piece.depth * piece.width)):
            plan.on_top(host, plan.build(dice.choice(ON_TOPS)), turn=dice.gauss(0, 0.25))
