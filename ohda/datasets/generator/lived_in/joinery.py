"""More designs of doors and windows. The piece's front is level with the wall."""

from ohda.datasets.generator.designs.joinery import add_handle, bare_window, doorway
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, around, divide
from ohda.datasets.generator.shapes import BACKLESS, BLOCK, FACADE, FRONT, LEDGE, PLEATS, REVEAL, SIDE


def flush_door(piece: Piece, dice: Dice) -> None:
    """Seen from the side to which it opens: little but its trim and handle stands out from the wall."""
    x, y, h = piece.extent
    trim, proud = dice.uniform(0.04, 0.1), (x - 0.03, x + dice.uniform(0.01, 0.03))
    piece.add(LEDGE, proud, (-y, y), (h - trim, h))
    piece.add_pair(FACADE, proud, (y - trim, y), (0, h - trim))
    _add_leaves(piece, dice, x - dice.uniform(0, 0.035), trim)


def recessed_door(piece: Piece, dice: Dice) -> None:
    doorway(piece, dice)
    _add_leaves(piece, dice, dice.uniform(0, 0.04) - piece.depth / 2, trim=0.04)


def folding_doors(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    doorway(piece, dice)
    face = dice.uniform(-x, x - 0.02)
    for leaf in divide((0.04 - y, y - 0.04), dice.uniform(0.3, 0.45), gap=0.01):
        piece.add(FACADE, (face - 0.03, face + dice.within(0.015)), leaf, (0.02, h - 0.04))


def glazed_leaf(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    stile = dice.uniform(0.08, 0.16)
    piece.add_pair(BLOCK, (-x, x), (y - stile, y), (0.01, h))
    for rail in ((0.01, dice.uniform(0.2, 1.0)), (h - stile, h)):
        piece.add(BLOCK, (-x, x), (stile - y, y - stile), rail)
    add_handle(piece, dice, (-x - 0.05, x + 0.05), (-y, y))


def shaded_window(piece: Piece, dice: Dice) -> None:
    """A blind that is all the way down, and hangs unevenly."""
    x, y, h = piece.extent
    piece.add_full(REVEAL, (0, h))
    if dice.chance(0.6):
        piece.add(BACKLESS, (x, x + dice.uniform(0.02, 0.08)), (-y, y), (-0.03, 0))
    face, upright = dice.uniform(0.02 - x, x + 0.05), dice.chance(0.25)
    for blind in divide((-y, y), dice.uniform(0.7, 1.6), gap=0.03):
        hem = dice.choice((0, 0, dice.uniform(0, 0.4 * h)))
        shape, reach = (PLEATS, 0.025) if upright else (FRONT, 0)
        piece.add(shape, around(face, reach), blind, (hem, h), soft=dice.uniform(0.01, 0.04))


def framed_window(piece: Piece, dice: Dice) -> None:
    """Wide casings stand out from the wall, as in timber houses."""
    x, y, h = piece.extent
    dice.choice((bare_window, shaded_window, speckled_window))(piece, dice)
    trim, proud = dice.uniform(0.05, 0.11), (x, x + dice.uniform(0.015, 0.035))
    piece.add_pair(FACADE, proud, (y, y + trim), (-trim, h + trim))
    for rail in ((-trim, 0), (h, h + trim)):
        piece.add(LEDGE, proud, (-y, y), rail)


def speckled_window(piece: Piece, dice: Dice) -> None:
    """Screens and frosted glass return a lumpy sheet, mostly along the frame."""
    x, y, h = piece.extent
    bare_window(piece, dice)
    seen, soft = dice.uniform(0.1, 1.1), dice.uniform(0.03, 0.09)
    for across in divide((-y, y), 0.18):
        for up in divide((0, h), 0.18):
            at_frame = min(across[0] + y, y - across[1], up[0], h - up[1]) < 0.01
            if dice.chance(seen + 0.3 * at_frame):
                piece.add(FRONT, (0.02 - x, 0.02 - x), across, up, soft=soft)


def bare_opening(piece: Piece, dice: Dice) -> None:
    x, y, h = piece.extent
    piece.add_pair(SIDE, (-x, x), (0, y), (0, h))


def dark_glass(piece: Piece, dice: Dice) -> None:
    """A mirror or a black screen returns nothing, so only its rim stands around a hole in the wall."""
    x, y, h = piece.extent
    rim, proud = dice.uniform(0.02, 0.08), (x, x + dice.choice((0.02, dice.uniform(0.03, 0.14))))
    piece.add_pair(FACADE, proud, (y - rim, y), (0, h))
    for rail in ((0, rim), (h - rim, h)):
        piece.add(LEDGE, proud, (-y, y), rail)


def _add_leaves(piece: Piece, dice: Dice, face: float, trim: float) -> None:
    _, y, h = piece.extent
    glazed, barred = dice.chance(0.12), dice.chance(0.12)
    for leaf in divide((trim - y, y - trim), 0.9):
        if glazed:
            stile = dice.uniform(0.1, 0.3)
            for across in ((leaf[0], leaf[0] + stile), (leaf[1] - 0.12, leaf[1])):
                piece.add(FRONT, (face, face), across, (0.01, h - trim))
            for rail in ((0.01, dice.uniform(0.25, 1.1)), (h - 0.25, h - trim)):
                piece.add(FRONT, (face, face), (leaf[0] + stile, leaf[1] - 0.12), rail)
        else:
            piece.add(FRONT, (face, face), leaf, (0.01, h - trim), soft=0.006)
        add_handle(piece, dice, (face, face + 0.07), leaf)
        if barred:
            piece.add(BACKLESS, (face, face + 0.07), (leaf[0] + 0.05, leaf[1] - 0.05), around(1, 0.04))
