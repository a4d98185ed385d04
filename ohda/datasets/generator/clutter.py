"""Signs of life: unlabelled things on surfaces, on the floor and on the walls."""

from ohda.datasets.generator.plan import Plan

_ON_HARD = ("oddment",) * 4 + ("papers",) * 3 + ("bottle",) * 3 + ("pot plant", "clothes")
_ON_FLOOR = ("luggage",) * 4 + ("bin",) * 3 + ("shoes", "clothes", "oddment", "stool")
_ON_WALLS = ("picture",) * 5 + ("wall box", "wall box", "coat", "wall shelf")
_SOFT_LABELS = ("bed", "sofa", "chair")


def add_clutter(plan: Plan) -> None:
    # Some people are tidier than others.
    amount = plan.style.clutter * plan.dice.uniform(0.4, 1.6)
    _on_walls(plan, amount)
    _on_surfaces(plan, amount)
    _on_floor(plan, amount)


def _on_walls(plan: Plan, amount: float) -> None:
    for _ in range(plan.dice.count(amount * (plan.length + plan.breadth) / 3)):
        piece = plan.build(plan.dice.choice(_ON_WALLS))
        plan.against_wall(piece, front=0, up=plan.dice.uniform(1.3, 1.7) - piece.height / 2)


def _on_surfaces(plan: Plan, amount: float) -> None:
    dice = plan.dice
    for host in [placed for placed in plan.placed if placed.piece.surface]:
        soft = host.piece.label in _SOFT_LABELS
        area = host.piece.depth * host.piece.width
        for _ in range(dice.count(amount * (0.25 * area if soft else 0.8 + 2 * min(area, 1.5)))):
            plan.on_top(
                host, plan.build("clothes" if soft else dice.choice(_ON_HARD)), turn=dice.gauss(0, 0.4)
            )


def _on_floor(plan: Plan, amount: float) -> None:
    for _ in range(plan.dice.count(amount * plan.area / 5)):
        piece = plan.build(plan.dice.choice(_ON_FLOOR))
        if plan.dice.chance(0.7):
            plan.against_wall(piece, front=0)
        else:
            plan.in_the_open(piece, aligned=False)
