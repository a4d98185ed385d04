"""Beds, with their bedding. The head is at the back."""

from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, Surface, around, divide
from ohda.datasets.generator.shapes import BALL, BLOCK, CUSHION, FACADE, PAD, POST


def divan_bed(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    mattress = _mattress_height(piece, dice)
    piece.add(FACADE, (-x, x - 0.04), (0.04 - y, y - 0.04), (0.03, mattress - 0.22))
    if dice.chance(0.7):
        piece.add(dice.choice((BLOCK, CUSHION)), (-x, 0.08 - x), (-y, y), (0.25, h))
    _add_bedding(piece, dice, mattress)


def framed_bed(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    mattress, board = _mattress_height(piece, dice), 0.04 * piece.bulk
    piece.add_legs(mattress - 0.1, 0.06)
    piece.add_full(FACADE, (max(0.05, mattress - 0.34), mattress - 0.18))
    piece.add(BLOCK, (-x, board - x), (-y, y), (mattress - 0.2, h))
    if dice.chance(0.45):
        piece.add(BLOCK, (x - board, x), (-y, y), (mattress - 0.3, min(h, mattress + dice.uniform(0, 0.2))))
    _add_bedding(piece, dice, mattress)


def poster_bed(piece: Piece, dice: Dice) -> None:
    """Corner posts, with bars between them at head and foot."""
    x, y, h = piece.extent
    mattress = _mattress_height(piece, dice)
    piece.add_legs(h, 0.06)
    for end in (0.03 - x, x - 0.03):
        piece.add(BLOCK, around(end, 0.02), (-y, y), (h - 0.14, h - 0.08))
        for bar in divide((-y, y), 0.16, gap=0.12):
            piece.add(POST, around(end, 0.01), bar, (mattress - 0.2, h - 0.14))
    _add_bedding(piece, dice, mattress)


def raised_bed(piece: Piece, dice: Dice) -> None:
    """A student's bed, set high for storage."""
    _add_berth(piece, dice, piece.height - dice.uniform(0.12, 0.3))
    piece.add_legs(piece.height, 0.06)


def bunk_bed(piece: Piece, dice: Dice) -> None:
    _add_berth(piece, dice, piece.height - 0.2)
    _add_berth(piece, dice, dice.uniform(0.42, 0.55))
    piece.add_legs(piece.height, 0.06)


def add_heaps(piece: Piece, dice: Dice, top: float, count: int) -> None:
    """Of bedclothes."""
    x, y, _ = piece.extent
    for _ in range(count):
        along, across = around(dice.uniform(-0.2, x - 0.5), 0.4), around(dice.within(y / 2), y / 2.2)
        piece.add(BALL, along, across, (top - 0.03, top + dice.uniform(0.1, 0.2)), soft=0.05)


def _add_berth(piece: Piece, dice: Dice, mattress: float) -> None:
    x, y, _ = piece.extent
    piece.add_full(POST, (mattress - 0.28, mattress - 0.18))
    for end in (0.02 - x, x - 0.02):
        piece.add(BLOCK, around(end, 0.015), (-y, y), (mattress + 0.02, mattress + 0.12))
    _add_bedding(piece, dice, mattress)


def _mattress_height(piece: Piece, dice: Dice) -> float:
    return min(piece.height * dice.uniform(0.45, 0.68), 0.75)


def _add_bedding(piece: Piece, dice: Dice, top: float) -> None:
    x, y, h = piece.extent
    head, rumpled = 0.07 - x, dice.chance(0.55)
    duvet = head + dice.uniform(0.35, 0.9 if rumpled else 0.55)
    piece.add(CUSHION, (head, duvet + 0.2), (0.03 - y, y - 0.03), (top - 0.24, top), soft=0.01)
    hem = max(0.05, top - dice.uniform(0.2, 0.5))
    piece.add(CUSHION, (duvet, x - 0.02), (-y, y), (hem, top + 0.04), soft=0.05 if rumpled else 0.018)
    add_heaps(piece, dice, top, dice.randint(1, 3) if rumpled else 0)
    propped = dice.chance(0.4)
    for place in divide((0.05 - y, y - 0.05), 0.75, gap=0.08):
        piece.add(PAD, (head + 0.03, head + dice.uniform(0.4, 0.5)), place, (top, top + 0.15), soft=0.03)
        if propped:
            piece.add(PAD, (head + 0.2, head + 0.38), place, (top, min(h, top + 0.4)), lean=0.18, soft=0.03)
    piece.surface = Surface((duvet, x - 0.1), (0.1 - y, y - 0.1), top + 0.04)
