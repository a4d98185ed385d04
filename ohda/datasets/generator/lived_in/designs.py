"""More designs of furniture, and of what is easily taken for it."""

from ohda.datasets.generator.designs.storage import add_books, add_carcass, add_fronts, base_cabinets
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, around, divide
from ohda.datasets.generator.shapes import (
    BACKLESS,
    BALL,
    BLOCK,
    BOWL,
    CUSHION,
    FACADE,
    FRONT,
    HANGING,
    LEDGE,
    PAD,
    POST,
    REVEAL,
    SIDE,
)


def topped_cabinets(piece: Piece, dice: Dice) -> None:
    """Base cabinets whose counter the annotator counted in."""
    x, y, h = piece.extent
    base_cabinets(piece, dice)
    piece.add(BACKLESS, (-x, x + 0.01), (-y, y), (h - 0.04, h))
    piece.offer_top()


def wall_unit(piece: Piece, dice: Dice) -> None:
    """Fitted cupboards, some with an open niche."""
    x, y, h = piece.extent
    piece.add_pair(SIDE, (-x, x - 0.02), (0, y), (0, h))
    piece.add_full(BACKLESS, (h - 0.04, h))
    niche, share = (dice.uniform(0.5, 0.9), dice.uniform(1.3, 1.7)), dice.choice((0, 0.4, 0.8))
    for bay in divide((-y, y), dice.uniform(0.6, 1.1)):
        hollow = dice.chance(share)
        for up in ((0, niche[0]), (niche[1], h - 0.04)) if hollow else ((0, h - 0.04),):
            add_fronts(piece, x - 0.04, bay, up, (0.5, 1.2))
        if hollow:
            piece.add(REVEAL, (-x, x - 0.04), bay, niche)
            piece.add(FRONT, (-x, -x), bay, niche)
            _add_things(piece, dice, bay, niche, fullness=0.6)


def hutch(piece: Piece, dice: Dice) -> None:
    """A cupboard with a shallower one on top."""
    x, y, h = piece.extent
    top, front = dice.uniform(0.75, 0.95), dice.uniform(0.25, 0.35) - x
    piece.add(BACKLESS, (-x, x - 0.02), (-y, y), (0, top))
    add_fronts(piece, x - 0.04, (-y, y), (0.08, top), (0.45, 1), faced=True)
    piece.add(BACKLESS, (-x, front), (-y, y), (top + dice.choice((0, 0.35)), h))
    piece.add_pair(SIDE, (-x, front), (0, y), (top, h))


def box_table(piece: Piece, dice: Dice) -> None:
    base = dice.choice((0, dice.uniform(0.1, 0.6) * piece.height))
    piece.add_legs(base, 0.05)
    add_carcass(piece, base, (1, 1))


def long_desk(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    underside, panelled = h - dice.uniform(0.03, 0.06), dice.chance(0.4)
    piece.add_full(BLOCK, (underside, h))
    for _, end in [(0, 0.05 - y), *divide((0.05 - y, y), dice.uniform(1.2, 2.0))]:
        for along in ((-x, x - 0.05),) if panelled else ((0.05 - x, 0.1 - x), (x - 0.15, x - 0.1)):
            piece.add(POST, along, (end - 0.05, end), (0, underside))
    piece.offer_top()


def mixed_bookshelf(piece: Piece, dice: Dice) -> None:
    """Books, files and boxes."""
    x, y, h = piece.extent
    piece.add_full(BACKLESS, (h - 0.03, h))
    piece.add(FRONT, (-x, -x), (-y, y), (0, h))
    for _, end in [(0, 0.03 - y), *divide((0.03 - y, y), dice.uniform(0.6, 1.0))]:
        piece.add(FACADE, (-x, x), (end - 0.03, end), (0, h))
    for z in divide((0.08, h - 0.03), dice.uniform(0.3, 0.42)):
        piece.add(LEDGE, (-x, x), (-y, y), (z[0] - 0.03, z[0]))
        for bay in divide((0.03 - y, y - 0.03), 0.5):
            (add_books if dice.chance(0.65) else _add_things)(piece, dice, bay, z, 0.85)
    piece.offer_top()


def book_stack(piece: Piece, dice: Dice) -> None:
    """A library's shelves, with books on both sides."""
    x, y, h = piece.extent
    piece.add_pair(POST, (-x, x), (y - 0.04, y), (0, h))
    piece.add(FRONT, (0, 0), (-y, y), (0, h))
    fullness = dice.uniform(0.6, 1)
    for shelf, above in divide((0.1, h), dice.uniform(0.3, 0.38)):
        piece.add(BLOCK, (-x, x), (-y, y), (shelf - 0.03, shelf))
        for side in (1, -1):
            for books in divide((0.04 - y, y - 0.04), dice.uniform(0.15, 0.3)):
                if dice.chance(fullness):
                    spines, top = x - dice.uniform(0.01, 0.09), dice.uniform(0.55, 0.88) * (above - shelf)
                    piece.add(LEDGE, (0.05 * side, spines * side), books, (shelf, shelf + top))


def hung_shelves(piece: Piece, dice: Dice) -> None:
    _, y, h = piece.extent
    for z in divide((0, h), dice.uniform(0.35, 0.5)):
        piece.add_full(HANGING, (z[0], z[0] + 0.03))
        _add_things(piece, dice, (-y, y), (z[0] + 0.03, z[1]), fullness=0.7)


def hanging_clothes(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    for garment in divide((-y, y), 0.14):
        reach = around(dice.within(0.04), x - 0.05)
        piece.add(PAD, reach, garment, (dice.uniform(0.3, 0.55) * h, h - dice.uniform(0, 0.08)), soft=0.03)


def stacked_boxes(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    for z in divide((0, h), dice.uniform(0.25, 0.5)):
        along, across = (around(dice.within(0.1 * side), dice.uniform(0.7, 0.9) * side) for side in (x, y))
        piece.add(BLOCK, along, across, z, turn=dice.within(0.1), soft=0.012)
    piece.offer_top(0.6)


def open_box(piece: Piece, dice: Dice) -> None:
    """A hamper, a crate or a recycling bin, more or less full."""
    x, y, h = piece.extent
    piece.add_full(dice.choice((POST, BOWL)), (0, h), soft=0.008)
    piece.add(BALL, (-x, x), (-y, y), (0, h * dice.uniform(0.4, 1)), soft=0.04)


def heap(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    for _ in range(dice.randint(2, 5)):
        along, across = around(dice.within(0.4 * x), 0.55 * x), around(dice.within(0.4 * y), 0.55 * y)
        piece.add(dice.choice((BALL, PAD, BLOCK)), along, across, (0, h * dice.uniform(0.3, 1)), soft=0.03)


def machine(piece: Piece, dice: Dice) -> None:
    """A copier, a printer or a water cooler: a body, with trays and a smaller head."""
    x, y, h = piece.extent
    shoulder, reach = h * dice.uniform(0.6, 0.85), y * dice.uniform(0.65, 1)
    piece.add(dice.choice((BLOCK, CUSHION)), (-x, x), around(0, reach), (0, shoulder))
    piece.add(BLOCK, (-x, x * dice.uniform(0.3, 0.9)), around(0, 0.8 * reach), (shoulder, h))
    piece.add(BLOCK, around(0, 0.6 * x), (-y, y), around(shoulder * dice.uniform(0.6, 1), 0.02))


def _add_things(
    piece: Piece, dice: Dice, y: tuple[float, float], z: tuple[float, float], fullness: float
) -> None:
    x = piece.depth / 2
    for place in divide(y, dice.uniform(0.2, 0.4), gap=0.04):
        if dice.chance(fullness):
            top = z[0] + (z[1] - z[0]) * dice.uniform(0.2, 0.85)
            piece.add(dice.choice((BACKLESS, BACKLESS, BALL)), (-x, x * dice.random()), place, (z[0], top))
