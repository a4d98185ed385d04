"""Doors and windows. The piece's depth is the wall's, so its front is level with the wall."""

from ohda.datasets.generator.dice import Dice, Span
from ohda.datasets.generator.piece import Piece, around, divide
from ohda.datasets.generator.shapes import BACKLESS, BLOCK, FACADE, FRONT, LEDGE, REVEAL, SIDE


def doorway(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    trim, proud = dice.uniform(0.04, 0.09), (x, x + dice.uniform(0.01, 0.03))
    piece.add_pair(SIDE, (-x, x), (0, y - trim), (0, h - trim))
    piece.add(FRONT, proud, (-y, y), (h - trim, h))
    piece.add_pair(FACADE, proud, (y - trim, y), (0, h - trim))


def shut_door(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    doorway(piece, dice)
    # A door that opens away from the room sits at the far side of the wall.
    face = x - 0.01 if dice.chance(0.5) else dice.uniform(-x, x)
    for leaf in divide((0.04 - y, y - 0.04), 0.85):
        piece.add(FRONT, (face, face), leaf, (0.01, h - 0.04))
        add_handle(piece, dice, (face, face + 0.06), leaf)


def sliding_doors(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    doorway(piece, dice)
    for number, leaf in enumerate(divide((0.04 - y, y - 0.04), 0.7)):
        face = x - 0.02 - 0.04 * (number % 2)
        piece.add(FACADE, (face - 0.03, face), leaf, (0.01, h - 0.04))


def door_leaf(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add_full(BLOCK, (0.01, h))
    add_handle(piece, dice, (-x - 0.05, x + 0.05), (-y, y))


def bare_window(piece: Piece, dice: Dice) -> None:
    """A scanner sees through clean glass."""
    x, y, h = piece.extent
    bar, sash = dice.uniform(0.04, 0.07), (-x, 0.03 - x)
    piece.add_full(REVEAL, (0, h))
    if dice.chance(0.6):
        piece.add(BACKLESS, (x, x + dice.uniform(0.02, 0.08)), (-y, y), (-0.03, 0))
    for _, end in [(-y, bar - y), *divide((bar - y, y), dice.uniform(0.5, 1.1))]:
        piece.add(FACADE, sash, (end - bar, end), (0, h))
    for _, end in [(0, bar), *divide((bar, h), dice.uniform(0.6, 1.5))]:
        piece.add(LEDGE, sash, (-y, y), (end - bar, end))


def glazed_window(piece: Piece, dice: Dice) -> None:
    """Dirt and reflections return patches of the glass."""
    x, y, h = piece.extent
    bare_window(piece, dice)
    seen = dice.uniform(0.3, 1)
    for across in divide((-y, y), 0.4):
        for up in divide((0, h), 0.35):
            if dice.chance(seen):
                piece.add(FRONT, (-x, -x), across, up, soft=0.04)


def blind_window(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    bare_window(piece, dice)
    face, hem = dice.uniform(0.04 - x, x + 0.04), h * dice.choice((0, dice.uniform(0, 0.7)))
    piece.add(FACADE, (face - 0.04, face + 0.02), (-y, y), (h - 0.06, h))
    if dice.chance(0.4):
        piece.add(FRONT, (face, face), (-y, y), (hem, h), soft=0.01)
    else:
        for slat in divide((hem, h), 0.07):
            piece.add(FRONT, (face, face), (-y, y), slat, lean=0.025)


def add_handle(piece: Piece, dice: Dice, x: Span, leaf: Span) -> None:
    piece.add(BLOCK, x, around(dice.choice((leaf[0] + 0.11, leaf[1] - 0.11)), 0.06), around(1.0, 0.02))
