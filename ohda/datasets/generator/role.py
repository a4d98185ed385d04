"""What an object is for."""

from collections.abc import Callable
from typing import NamedTuple

from ohda.datasets.generator.dice import Dice, Span
from ohda.datasets.generator.piece import Piece

Design = Callable[[Piece, Dice], None]


class Role(NamedTuple):
    label: str
    depth: Span
    width: Span | None  # None: as wide as it is deep
    height: Span
    designs: dict[Design, float]  # with their weights
