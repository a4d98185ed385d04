"""The making of one lived-in room."""

import numpy as np

from ohda.datasets.generator.assembly import assemble
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.lived_in.catalogue import ROLES
from ohda.datasets.generator.lived_in.clutter import add_clutter
from ohda.datasets.generator.lived_in.kinds import KINDS
from ohda.datasets.generator.lived_in.shell import add_door, add_windows, empty_room
from ohda.datasets.generator.openings import dress_window
from ohda.datasets.generator.rooms import furnish
from ohda.datasets.generator.stock import Stock
from ohda.datasets.generator.style import Style
from ohda.geometry.scene import Scene


def generate_lived_in_room(id: str, stock: Stock | None, density: float, rng: np.random.Generator) -> Scene:
    dice = Dice(int(rng.integers(2**63)))
    kind = dice.choices(list(KINDS.values()), [kind.weight for kind in KINDS.values()])[0]
    plan = empty_room(kind, _draw_style(stock, dice), dice)
    for _ in range(1 + dice.count(0.15 + plan.area / 70)):
        add_door(plan)
    if dice.chance(kind.closet):
        add_door(plan, "double door")
    windows = [window for _ in range(dice.count(0.9 * kind.windows)) for window in add_windows(plan)]
    furnish(plan, kind)
    if dice.chance(0.4):
        # Some rooms hold more than they were meant to, but no second bed or kitchen.
        _, *rest = kind.contents.items()
        furnish(plan, kind._replace(contents={furnishing: 0.7 * count for furnishing, count in rest}))
    for window in windows:
        dress_window(plan, window)
    add_clutter(plan)
    return assemble(id, plan, density, rng)


def _draw_style(stock: Stock | None, dice: Dice) -> Style:
    """Each room has its own, from spotless to crammed. Scans fatten thin parts, hence the bulk."""
    disorder = dice.random()
    return Style(
        design_weights={"poster_bed": 0.3},
        scales={},
        bulk=dice.uniform(1, 1.6),
        skew=0.7 + 3.5 * disorder**2,
        pulled_out=0.06 + 0.25 * disorder,
        clutter=0.25 + 1.8 * disorder * dice.uniform(0.5, 1),
        roles=ROLES,
        stock=stock,
    )
