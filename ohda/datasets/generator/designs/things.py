"""Objects outside the classes: appliances, fittings and loose things."""

from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, around, divide
from ohda.datasets.generator.shapes import (
    BACKLESS,
    BALL,
    BLOCK,
    BOWL,
    BUCKET,
    CONE,
    CUSHION,
    DRUM,
    FACADE,
    HANGING,
    LEDGE,
    PAD,
    PLEATS,
    POST,
    ROD,
)


def carton(piece: Piece, dice: Dice) -> None:
    piece.add_full(BLOCK, (0, piece.height))


def can(piece: Piece, dice: Dice) -> None:
    piece.add_full(DRUM, (0, piece.height))


def bucket(piece: Piece, dice: Dice) -> None:
    piece.add_full(BUCKET, (0, piece.height))


def bundle(piece: Piece, dice: Dice) -> None:
    """A bag, a coat or a heap of clothes."""
    soft = min(0.05, 0.25 * min(piece.depth, piece.height))
    piece.add_full(dice.choice((BALL, PAD)), (0, piece.height), soft=soft)


def panel(piece: Piece, dice: Dice) -> None:
    """A picture, a mirror or anything else that is flat against a wall."""
    piece.add_full(BACKLESS, (0, piece.height))


def whiteboard(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(BACKLESS, (-x, 0.02 - x), (-y, y), (0, h))
    piece.add_full(LEDGE, (0, 0.02))


def drape(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    for stretch in divide((-y, y), dice.uniform(0.7, 1.3)):
        piece.add(PLEATS, (-x, x), stretch, (0, h), soft=0.025)


def radiator(piece: Piece, dice: Dice) -> None:
    piece.add_full(dice.choice((PLEATS, FACADE)), (0.08, piece.height))
    piece.add_full(BACKLESS, (piece.height - 0.03, piece.height))


def pillar(piece: Piece, dice: Dice) -> None:
    piece.add_full(POST, (0, piece.height))


def screen(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(BLOCK, (-x, x), around(0, 0.4 * y), (0, 0.02))
    piece.add(POST, (-0.05, -0.02), around(0, 0.04), (0, h / 2))
    piece.add(BLOCK, around(0, 0.02), (-y, y), (min(0.25 * h, 0.12), h))


def laptop(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(BLOCK, (0.06 - x, x), (-y, y), (0, 0.02))
    piece.add(BACKLESS, (0.06 - x, 0.07 - x), (-y, y), (0, h), lean=0.06)


def lamp(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    shade, stem = h - min(0.45 * h, 0.3), dice.uniform(0.015, 0.07 if h < 1 else 0.02)
    piece.add(CONE, around(0, 0.6 * x), around(0, 0.6 * y), (0, 0.03))
    piece.add(ROD, around(0, stem), around(0, stem), (0, shade))
    piece.add_full(CONE, (shade, h))


def plant(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(BUCKET, around(0, x / 2), around(0, y / 2), (0, 0.3 * h))
    for _ in range(5):
        leaves = around(dice.within(x / 2), x / 2), around(dice.within(y / 2), y / 2)
        piece.add(BALL, *leaves, around(h * dice.uniform(0.42, 0.88), 0.12 * h), soft=0.06)


def appliance(piece: Piece, dice: Dice) -> None:
    """A fridge, a dishwasher, a washing machine or a copier."""
    x, y, h = piece.extent
    split = h * dice.uniform(0.6, 0.85)
    piece.add(BACKLESS, (-x, x - 0.05), (-y, y), (0, h))
    piece.add(LEDGE, (x - 0.03, x), (0.05 - y, y - 0.05), around(split, 0.015))
    piece.offer_top(0.85)


def stove(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(BACKLESS, (-x, x - 0.04), (-y, y), (0, 0.9))
    piece.add(BACKLESS, (-x, 0.08 - x), (-y, y), (0.9, h))
    piece.add(LEDGE, (x - 0.03, x), (0.05 - y, y - 0.05), (0.72, 0.75))
    for burner in (-0.1, 0.15):
        piece.add_pair(CONE, around(burner, 0.09), around(y / 2, 0.09), (0.9, 0.93))


def hood(piece: Piece, dice: Dice) -> None:
    piece.add_full(HANGING, (0, piece.height))


def toilet(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add(CUSHION, (-x, 0.2 - x), (-y, y), (0.36, h))
    piece.add(BUCKET, (0.1 - x, x - 0.05), around(0, 0.16), (0, 0.36))
    piece.add(dice.choice((DRUM, BOWL)), (0.2 - x, x), around(0, 0.19), (0.3, 0.43))


def bath(piece: Piece, dice: Dice) -> None:
    piece.add_full(FACADE, (0, piece.height))
    piece.add_full(BOWL, (0.08, piece.height))


def basin(piece: Piece, dice: Dice) -> None:
    x, _, h = piece.extent
    piece.add(ROD, (-x, 0.05), around(0, 0.1), (0, h - 0.15))
    piece.add_full(BOWL, (h - 0.17, h))
