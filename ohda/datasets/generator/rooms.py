"""The making of one room."""

from statistics import fmean

import numpy as np

from ohda.datasets.generator.assembly import assemble
from ohda.datasets.generator.clutter import add_clutter
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.kinds import KINDS, Furnishing, Kind
from ohda.datasets.generator.openings import add_door, add_window, dress_window
from ohda.datasets.generator.plan import Plan
from ohda.datasets.generator.style import Style
from ohda.geometry.scene import Scene

_HUNG_AT = {
    "whiteboard": 0.85,
    "wall tv": 1.1,
    "wall cabinets": 1.35,
    "coat": 0.8,
    "hung shelves": 1.3,
    "rail": 1.0,
    "wall box": 1.1,
}
_ROOM_HIGH = ("stub wall", "drapes")


def generate_room(id: str, style: Style, density: float, rng: np.random.Generator) -> Scene:
    """A whole room before scanning, with `density` points per square metre and a box for every object."""
    dice = Dice(int(rng.integers(2**63)))
    kind = dice.choices(list(KINDS.values()), [kind.weight for kind in KINDS.values()])[0]
    plan = _empty_room(kind, style, dice)
    for _ in range(1 + dice.count(plan.area / 70)):
        add_door(plan)
    if dice.chance(kind.closet):
        add_door(plan, "double door")
    windows = [add_window(plan) for _ in range(dice.count(kind.windows))]
    furnish(plan, kind)
    for window in filter(None, windows):
        dress_window(plan, window)
    add_clutter(plan)
    return assemble(id, plan, density, rng)


def furnish(plan: Plan, kind: Kind) -> None:
    dice = plan.dice
    roominess = plan.area / (fmean(kind.length) * fmean(kind.breadth))
    for rank, (furnishing, count) in enumerate(kind.contents.items()):
        # A large bedroom has more of everything but beds.
        for _ in range(int(count * (max(1, roominess) if rank else 1) + dice.random())):
            _add(plan, furnishing)
    for _ in range(dice.count(plan.area / 60)):
        plan.against_wall(plan.build("pillar", height=plan.height), front=0, fixed=True)


def _empty_room(kind: Kind, style: Style, dice: Dice) -> Plan:
    sides = [dice.uniform(*kind.length), dice.uniform(*kind.breadth)]
    dice.shuffle(sides)
    notched = min(sides) > 3.2 and dice.chance(0.3)
    height, notches = dice.uniform(2.35, 2.8), {}
    if notched:
        notches[1, 1] = (sides[0] / 2 * dice.uniform(0.15, 0.7), sides[1] / 2 * dice.uniform(0.15, 0.7))
    return Plan((sides[0], sides[1], height), style, dice, notches)


def _add(plan: Plan, furnishing: Furnishing) -> None:
    if callable(furnishing):
        furnishing(plan)
    elif furnishing in _HUNG_AT:
        plan.against_wall(plan.build(furnishing), front=0, up=_HUNG_AT[furnishing] + plan.dice.within(0.1))
    elif furnishing in _ROOM_HIGH:
        plan.against_wall(plan.build(furnishing, height=plan.height - 0.05), front=0, fixed=True)
    else:
        plan.against_wall(plan.build(furnishing))
