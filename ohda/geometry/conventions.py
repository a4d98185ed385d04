"""Up axes and units of length, as users name them."""

import math
import re
from collections.abc import Sequence

from ohda.runtime.errors import OhdaError

Up = str | Sequence[float]
"""An axis such as "z" or "-y", or a direction: "0,0.9,0.4" or three numbers."""
Unit = str | float
"""A name such as "mm" or "feet", or how many metres one unit is."""

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
_WORDS = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "ft": "feet", "in": "inches"}
_SPELLINGS = {
    spelling: short
    for short, word in _WORDS.items()
    for plural in (word, word.replace("tres", "ters"))
    for spelling in (short, plural, plural.removesuffix("s"))
} | {"foot": "ft", "inch": "in"}


def check_hints(as_is: bool, up: Up | None, unit: Unit | None) -> None:
    """What a user says of a scan's frame, before any scan is read."""
    if as_is and (up is not None or unit is not None):
        raise OhdaError("--as-is means metres with +Z up. Leave it out to use --up or --unit.")
    parse_up("z" if up is None else up)
    parse_unit("m" if unit is None else unit)


def parse_up(up: Up) -> tuple[float, float, float]:
    """A direction of length 1."""
    if isinstance(up, str) and (named := re.fullmatch(r"([+-]?)([xyz])", up.strip().lower())):
        up = [float(named[1] + "1") if axis == named[2] else 0.0 for axis in "xyz"]
    try:
        x, y, z = map(float, up.split(",") if isinstance(up, str) else up)
    except (TypeError, ValueError):
        x = y = z = 0.0
    if not 0 < (length := math.hypot(x, y, z)) < math.inf:
        raise OhdaError(f"{up!r} is not an up axis. Name one, such as z or -y, or a direction: 0,0.9,0.4.")
    return x / length, y / length, z / length


def parse_unit(unit: Unit) -> float:
    """Metres in one unit."""
    if short := _SPELLINGS.get(str(unit).strip().lower()):
        return METRES_IN[short]
    try:
        metres = float(unit)
    except (TypeError, ValueError):
        metres = 0.0
    if not 0 < metres < math.inf:
        raise OhdaError(
            f"{unit!r} is not a unit. Name one of {', '.join(METRES_IN)}, or say how many metres one unit is,"
            " such as 0.37."
        )
    return metres


def axis_name(direction: Sequence[float]) -> str:
    """Of the nearest axis, such as "+Z"."""
    value, axis = max(zip(direction, "XYZ", strict=True), key=lambda pair: abs(pair[0]))
    return f"{'+' if value > 0 else '-'}{axis}"


def unit_name(metres: float) -> str:
    named = (_WORDS[short] for short, length in METRES_IN.items() if length == metres)
    return next(named, f"units of {metres:g} m")
