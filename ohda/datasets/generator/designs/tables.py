"""Tables and desks."""

from ohda.datasets.generator.designs.storage import add_fronts
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, Surface, around, divide
from ohda.datasets.generator.shapes import BLOCK, DRUM, FRONT, LEDGE, POST, ROD, ROUNDED_TOP, TOP, Shape


def legged_table(piece: Piece, dice: Dice) -> None:
    underside, inset = _add_top(piece, dice), dice.uniform(0, 0.12) * piece.depth
    piece.add_legs(underside, dice.uniform(0.03, 0.07), inset)
    if dice.chance(0.5):
        piece.add_full(POST, (underside - 0.08, underside), inset)
    if piece.height < 0.66 and dice.chance(0.45):
        piece.add_full(TOP, (0, dice.uniform(0.1, 0.2)), inset)


def round_table(piece: Piece, dice: Dice) -> None:
    underside = _add_top(piece, dice, DRUM)
    piece.add_legs(underside, 0.04, inset=0.17 * max(piece.depth, piece.width))


def pedestal_table(piece: Piece, dice: Dice) -> None:
    x, y, _ = piece.extent
    underside = _add_top(piece, dice, dice.choice((DRUM, ROUNDED_TOP, BLOCK)))
    column, foot = dice.uniform(0.035, 0.1) * piece.bulk, 0.55 * min(x, y)
    for middle in (0,) if y < 0.8 else (-y / 2, y / 2):
        piece.add(ROD, around(0, column), around(middle, column), (0, underside))
        piece.add(DRUM, around(0, foot), around(middle, foot), (0, 0.04))


def trestle_table(piece: Piece, dice: Dice) -> None:
    x, y, _ = piece.extent
    underside, end = _add_top(piece, dice), around(dice.uniform(0.7, 0.9) * y, 0.025 * piece.bulk)
    piece.add_pair(POST, around(0, dice.uniform(0.03, 0.4 * x)), end, (0, underside))
    piece.add_pair(BLOCK, around(0, 0.85 * x), end, (0, 0.05))
    piece.add(BLOCK, around(0, 0.02), around(0, end[0]), around(0.4 * underside, 0.035))


def panel_table(piece: Piece, dice: Dice) -> None:
    x, y, _ = piece.extent
    underside = _add_top(piece, dice)
    piece.add_pair(POST, (-x, x), (y - 0.03 * piece.bulk, y), (0, underside))
    if piece.height < 0.66:
        piece.add_full(LEDGE, (0.05, 0.1))
    else:
        piece.add(FRONT, (-x, 0.05 - x), (-y, y), (dice.uniform(0.05, 0.45), underside))


def drawer_desk(piece: Piece, dice: Dice) -> None:
    """Drawers are on the left, and on both sides of a wide desk."""
    x, y, _ = piece.extent
    underside, drawers, base = _add_top(piece, dice), dice.uniform(0.33, 0.44), dice.choice((0, 0, 0.25))
    stacks = [(y - drawers, y), (-y, drawers - y)] if y > 0.72 and dice.chance(0.5) else [(y - drawers, y)]
    for stack in stacks:
        piece.add(POST, (0.02 - x, x - 0.04), stack, (base, underside))
        add_fronts(piece, x - 0.04, stack, (base + 0.05, underside), (1, 0.22), faced=True)
    if base:
        piece.add_legs(underside, 0.04)
    elif len(stacks) == 1:
        piece.add(POST, (-x, x), (-y, 0.03 - y), (0, underside))
    piece.add(FRONT, (-x, 0.03 - x), (-y, y), (0.35, underside))


def hutch_desk(piece: Piece, dice: Dice) -> None:
    """A student's desk, with shelves on top."""
    drawer_desk(piece, dice)
    x, y, h = piece.extent
    piece.height += dice.uniform(0.45, 0.75)
    piece.add_pair(POST, (-x, 0.26 - x), (y - 0.02, y), (h, piece.height))
    for level in (piece.height - 0.28, piece.height):
        piece.add(LEDGE, (-x, 0.26 - x), (-y, y), (level - 0.025, level))


def corner_desk(piece: Piece, dice: Dice) -> None:
    """The short wing is on the left."""
    x, y, h = piece.extent
    front, wing, slab = dice.uniform(0.6, 0.75) - x, y - dice.uniform(0.5, 0.62), (h - 0.035 * piece.bulk, h)
    piece.add(BLOCK, (-x, front), (-y, y), slab)
    piece.add(BLOCK, (front, x), (wing, y), slab)
    piece.add(POST, (-x, front), (-y, 0.03 - y), (0, slab[0]))
    piece.add(POST, (x - dice.choice((0.03, 0.42)), x), (wing, y), (0, slab[0]))
    for leg in divide((-x, x), x):
        piece.add(POST, (leg[0], leg[0] + 0.05), (y - 0.05, y), (0, slab[0]))
    piece.surface = Surface((-x, front), (-y, y), h)


def _add_top(piece: Piece, dice: Dice, shape: Shape = BLOCK) -> float:
    """Returns the height of the underside."""
    underside = piece.height - dice.uniform(0.02, 0.05) * piece.bulk
    piece.add_full(shape, (underside, piece.height))
    piece.offer_top(1 if shape is BLOCK else 0.75)
    return underside
