"""Chairs, stools and sofas."""

import math

from ohda.datasets.generator.dice import Dice, Span
from ohda.datasets.generator.piece import Piece, Surface, around, divide
from ohda.datasets.generator.shapes import BLOCK, CURVED_BACK, CUSHION, DRUM, LEDGE, PAD, POST, ROD, TUB


def wooden_chair(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    seat, leg, lean = dice.uniform(0.42, 0.48), 0.035 * piece.bulk, dice.uniform(0.03, 0.09)
    back = (lean - x, lean - x + 0.03)
    piece.add_legs(seat - 0.04, 0.035, inset=0.01)
    piece.add(dice.choice((BLOCK, CUSHION)), (lean - x, x), (-y, y), (seat - 0.05, seat))
    piece.add_pair(POST, back, (y - leg, y), (seat, h), lean)
    if dice.chance(0.4):
        for slat in divide((leg - y, y - leg), 0.09, gap=0.05):
            piece.add(POST, back, slat, (seat, h), lean)
        rail = h - 0.08
    else:
        rail = dice.uniform(seat + 0.03, h - 0.12)
    rail_lean = lean * (h - rail) / (h - seat)
    piece.add(BLOCK, (rail_lean - x, rail_lean - x + 0.03), (-y, y), (rail, h), rail_lean)
    if dice.chance(0.2):
        _add_arms(piece, seat)


def shell_chair(piece: Piece, dice: Dice) -> None:
    seat = dice.uniform(0.43, 0.49)
    piece.add_legs(seat - 0.04, 0.022, inset=0.05)
    _add_seat_and_back(piece, dice, seat)
    if dice.chance(0.35):
        _add_arms(piece, seat)


def sled_chair(piece: Piece, dice: Dice) -> None:
    x, y, _ = piece.extent
    seat, runner = dice.uniform(0.43, 0.49), (y - 0.03 * piece.bulk, y)
    piece.add_pair(BLOCK, (-x, x), runner, (0, 0.03))
    piece.add_pair(POST, (x - 0.04, x), runner, (0, seat), lean=0.05)
    _add_seat_and_back(piece, dice, seat)
    if dice.chance(0.6):
        _add_arms(piece, seat)


def swivel_chair(piece: Piece, dice: Dice) -> None:
    x, y, _ = piece.extent
    seat, reach, start = dice.uniform(0.44, 0.54), min(x, y) - 0.01, dice.uniform(0, math.tau)
    for spoke in range(5):
        piece.add(BLOCK, (0, reach), around(0, 0.02), (0.03, 0.09), turn=start + spoke * math.tau / 5)
        piece.add(ROD, (reach - 0.05, reach), around(0, 0.025), (0, 0.04), turn=start + spoke * math.tau / 5)
    piece.add(ROD, around(0, 0.035), around(0, 0.035), (0.08, seat - 0.06))
    _add_seat_and_back(piece, dice, seat, inset=0.05)
    if dice.chance(0.7):
        _add_arms(piece, seat)


def tub_chair(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    base = dice.uniform(0.05, 0.28)
    piece.add_legs(base, 0.04, inset=0.1)
    piece.add(TUB, (-x, x - 0.08), (-y, y), (base, h), soft=0.01)
    piece.add(CUSHION, (0.1 - x, x), (0.08 - y, y - 0.08), (base, dice.uniform(0.42, 0.47)), soft=0.01)


def upholstered(piece: Piece, dice: Dice) -> None:
    """An armchair or a sofa, according to its width."""
    x, _, _ = piece.extent
    _add_couch(piece, dice, front=x)


def corner_sofa(piece: Piece, dice: Dice) -> None:
    """The short wing is on the left."""
    x, y, h = piece.extent
    front = dice.uniform(0.85, 1.0) - x
    seat = _add_couch(piece, dice, front)
    piece.add(CUSHION, (front - 0.08, x), (y - 0.85, y), (0.04, seat), soft=0.02)
    if dice.chance(0.55):
        piece.add(CUSHION, (0.1 - x, x), (y - 0.28, y), (0.04, h), soft=0.025)


def futon(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    seat, lean = dice.uniform(0.38, 0.46), dice.uniform(0.15, 0.25)
    piece.add_legs(seat - 0.15, 0.05)
    piece.add_full(POST, (seat - 0.22, seat - 0.15))
    piece.add(CUSHION, (lean - x, x), (0.05 - y, y - 0.05), (seat - 0.18, seat), soft=0.02)
    piece.add(CUSHION, (lean - x, lean - x + 0.17), (0.05 - y, y - 0.05), (seat - 0.1, h), lean, soft=0.02)
    if dice.chance(0.7):
        _add_arms(piece, seat - 0.04)


def stool(piece: Piece, dice: Dice) -> None:
    piece.add_legs(piece.height - 0.04, 0.03, inset=0.04)
    piece.add_full(dice.choice((DRUM, CUSHION)), (piece.height - 0.05, piece.height))


def ottoman(piece: Piece, dice: Dice) -> None:
    piece.add_full(dice.choice((DRUM, CUSHION, CUSHION)), (0.03, piece.height), soft=0.012)


def _add_seat_and_back(piece: Piece, dice: Dice, seat: float, inset: float = 0.02) -> None:
    x, y, h = piece.extent
    across, lean = (inset - y, y - inset), dice.uniform(0.04, 0.1)
    bottom = min(seat + dice.uniform(-0.03, 0.18), h - 0.18)
    piece.add(CUSHION, (lean + 0.02 - x, x), across, (seat - dice.uniform(0.04, 0.09), seat), soft=0.006)
    if dice.chance(0.5):
        piece.add(CURVED_BACK, (lean - x, lean - x + 0.09), across, (bottom, h), lean)
    else:
        piece.add(PAD, (lean - x, lean - x + 0.06), across, (bottom, h), lean, soft=0.006)
    piece.add_pair(ROD, around(lean + 0.02 - x, 0.015), around(y / 2, 0.02), (seat - 0.05, bottom + 0.05))


def _add_arms(piece: Piece, seat: float) -> None:
    x, y, _ = piece.extent
    across = (y - 0.045 * piece.bulk, y)
    piece.add_pair(BLOCK, (0.08 - x, x - 0.1), across, (seat + 0.17, seat + 0.2))
    piece.add_pair(ROD, (x - 0.17, x - 0.13), across, (seat - 0.04, seat + 0.17))


def _add_couch(piece: Piece, dice: Dice, front: float) -> float:
    """A straight couch from the piece's back to `front`. Returns the height of the seat."""
    x, y, h = piece.extent
    base, seat, back = dice.uniform(0.03, 0.16), dice.uniform(0.4, 0.48), dice.uniform(0.1, 0.18)
    arm = min(dice.uniform(0.08, 0.24) * piece.bulk, 0.35 * y) if dice.chance(0.88) else 0.0
    frame, soft = dice.choice((BLOCK, CUSHION)), dice.uniform(0.01, 0.03)
    between: Span = (arm - y, y - arm)
    for along in (0.05 - x, front - 0.1):
        piece.add_pair(ROD, (along, along + 0.05), (y - 0.1, y - 0.05), (0, base))
    piece.add(LEDGE, (front - 0.1, front - 0.02), between, (base, seat - 0.12))
    piece.add(frame, (-x, back - x), (-y, y), (base, h - dice.uniform(0, 0.1)), soft=0.01)
    if arm:
        arm_height = min(h, seat + dice.uniform(0.1, 0.28))
        piece.add_pair(frame, (0.03 - x, front), (y - arm, y), (base, arm_height), soft=0.012)
    for place in divide(between, dice.choice((0.6, 0.7, 0.85, 2.0))):
        piece.add(CUSHION, (back - x, front), place, (seat - 0.15, seat), soft=soft)
        piece.add(PAD, (back + 0.02 - x, back + 0.2 - x), place, (seat - 0.03, h), lean=0.1, soft=soft)
    for _ in range(dice.count(y - 0.3)):
        pillow = around(dice.side() * max(0, y - arm - 0.22) * dice.uniform(0.6, 1), 0.2)
        piece.add(
            PAD, (back + 0.28 - x, back + 0.42 - x), pillow, (seat, min(h, seat + 0.36)), 0.15, soft=0.03
        )
    piece.surface = Surface((back + 0.2 - x, front), between, seat)
    return seat
