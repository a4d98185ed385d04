"""Cabinets, chests and shelves."""

from ohda.datasets.generator.dice import Dice, Span
from ohda.datasets.generator.piece import Piece, Surface, around, divide
from ohda.datasets.generator.shapes import (
    BACKLESS,
    BLOCK,
    BOWL,
    FACADE,
    FRONT,
    HANGING,
    LEDGE,
    POST,
    ROD,
    SIDE,
    TOP,
)

_FRONTS = 0.04  # how far doors and their handles stand out from a carcass


def add_fronts(
    piece: Piece, x: float, y: Span, z: Span, size: tuple[float, float], faced: bool = False
) -> None:
    """A grid of doors or drawers of about `size` (width, height). A `faced` carcass needs only handles."""
    for across in divide(y, size[0], gap=0.012):
        for up in divide(z, size[1], gap=0.012):
            if not faced:
                piece.add(BACKLESS, (x, x + 0.02), across, up)
            handle = around(sum(across) / 2, 0.05), around(0.4 * up[0] + 0.6 * up[1], 0.008)
            piece.add(LEDGE, (x + 0.02, x + _FRONTS), *handle)


def add_books(piece: Piece, dice: Dice, y: Span, z: Span, fullness: float) -> None:
    """A row of them, between two shelves."""
    x, (shelf, above) = piece.depth / 2, z
    for books in divide(y, dice.uniform(0.1, 0.22)):
        if dice.chance(fullness):
            spines, top = x - dice.uniform(0.01, 0.1), shelf + (above - shelf) * dice.uniform(0.5, 0.88)
            piece.add(LEDGE, (max(-x, spines - 0.18), spines), books, (shelf, top))


def cupboard(piece: Piece, dice: Dice) -> None:
    add_carcass(piece, dice.uniform(0, 0.08), (dice.uniform(0.38, 0.55), dice.choice((1.0, 2.0))))


def chest(piece: Piece, dice: Dice) -> None:
    add_carcass(piece, dice.uniform(0, 0.08), (dice.uniform(0.5, 0.9), dice.uniform(0.18, 0.32)))


def raised_chest(piece: Piece, dice: Dice) -> None:
    base = min(dice.uniform(0.12, 0.4), piece.height - 0.18)
    piece.add_legs(base, 0.035, inset=0.02)
    add_carcass(piece, base, (0.55, 0.25))


def niche_chest(piece: Piece, dice: Dice) -> None:
    """Drawers over an open compartment."""
    x, y, h = piece.extent
    base = h - dice.uniform(0.14, 0.22)
    piece.add_pair(SIDE, (-x, x - _FRONTS), (0, y), (0, base))
    piece.add(LEDGE, (-x, x - _FRONTS), (-y, y), (0, 0.08))
    add_carcass(piece, base, (0.55, 0.25))


def base_cabinets(piece: Piece, dice: Dice) -> None:
    """It has no top, because the counter is an object of its own, as in ScanNet."""
    x, y, h = piece.extent
    piece.add(FACADE, (-x, x - 0.1), (-y, y), (0, 0.1))
    piece.add_pair(SIDE, (-x, x - _FRONTS), (0, y), (0.1, h))
    door = dice.uniform(0.4, 0.6)
    add_fronts(piece, x - _FRONTS, (-y, y), (0.1, h - 0.17), (door, 1))
    add_fronts(piece, x - _FRONTS, (-y, y), (h - 0.17, h), (door, 1))


def wall_cabinets(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(HANGING, (-x, x - 0.02), (-y, y), (0, h))
    add_fronts(piece, x - _FRONTS, (-y, y), (0, h), (dice.uniform(0.35, 0.55), 2), faced=True)


def counter(piece: Piece, dice: Dice) -> None:
    piece.add_full(BACKLESS, (0, piece.height))
    piece.offer_top()


def sink_counter(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    half = min(dice.uniform(0.22, 0.38), y - 0.05)
    middle = dice.within(y - half - 0.05)
    along, across = (0.12 - x, x - 0.07), around(middle, half)
    piece.add_full(FACADE, (0, h))
    for strip in ((-y, across[0]), (across[1], y)):
        piece.add(TOP, (-x, x), strip, (0, h))
    for rim in ((-x, along[0]), (along[1], x)):
        piece.add(TOP, rim, across, (0, h))
    piece.add(BOWL, along, across, (h - 0.15, h))
    piece.add(ROD, around(0.07 - x, 0.02), around(middle, 0.02), (h, h + dice.uniform(0.1, 0.28)))
    piece.surface = Surface((-x, x), (-y, across[0]) if middle > 0 else (across[1], y), h)


def open_bookshelf(piece: Piece, dice: Dice) -> None:
    add_bookcase(piece, dice, bay=0.85)


def cubby_bookshelf(piece: Piece, dice: Dice) -> None:
    add_bookcase(piece, dice, bay=0.38)


def rack(piece: Piece, dice: Dice) -> None:
    """Shelves with boxes and no books, which ScanNet does not count as a bookshelf."""
    x, y, h = piece.extent
    piece.add_legs(h, 0.03)
    for bottom, top in divide((0.08, h), dice.uniform(0.38, 0.55)):
        piece.add_full(LEDGE, (top - 0.03, top))
        for place in divide((-y, y), 0.4, gap=0.08):
            if dice.chance(0.5):
                piece.add(BACKLESS, (-x, x * dice.random()), place, (bottom, dice.uniform(bottom + 0.1, top)))
    piece.offer_top()


def wall_shelf(piece: Piece, dice: Dice) -> None:
    piece.add_full(BLOCK, (0, piece.height))
    piece.offer_top()


def add_carcass(piece: Piece, base: float, front_size: tuple[float, float]) -> None:
    x, y, h = piece.extent
    lid = h - 0.025 * piece.bulk
    piece.add(POST if h < 1.2 else FACADE, (-x, x - 0.02), (-y, y), (base, lid))
    piece.add_full(BACKLESS, (lid, h))
    add_fronts(piece, x - _FRONTS, (-y, y), (base, lid), front_size, faced=True)
    piece.offer_top()


def add_bookcase(piece: Piece, dice: Dice, bay: float) -> None:
    x, y, h = piece.extent
    board, fullness = 0.022 * piece.bulk, dice.uniform(0.55, 1)
    piece.add_full(BACKLESS, (h - board, h))
    if dice.chance(0.75):
        piece.add(FRONT, (-x, -x), (-y, y), (0, h))
    for upright in [-y, *(end for _, end in divide((board - y, y - board), bay))]:
        piece.add(SIDE, (-x, x), (upright, upright + board / 2), (0, h))
        piece.add(FRONT, (-x, x), (upright, upright + board), (0, h))
    for shelf, above in divide((0.07, h - board), dice.uniform(0.3, 0.4)):
        piece.add(LEDGE, (-x, x), (-y, y), (shelf - board, shelf))
        add_books(piece, dice, (board - y, y - board), (shelf, above), fullness)
    piece.offer_top()
