"""Tables for the terminal."""

import math
from collections.abc import Mapping
from typing import Any

from rich.box import SIMPLE
from rich.table import Table
from rich.text import Text

from ohda.geometry.boxes import Boxes

_KEYS = ("ap25", "ap50")


def ap_table(columns: Mapping[str, Mapping[str, Any]]) -> Table:
    """Results side by side, by title. Each is in the form of one half of metrics.json."""
    table = Table(box=SIMPLE, show_footer=True)
    table.add_column("class", footer="mean", overflow="fold")
    for title, result in columns.items():
        for key in _KEYS:
            heading = Text(f"{title}\n{key.upper()}".strip())
            table.add_column(heading, footer=_percent(result.get(f"m{key}")), justify="right")

    by_class = [result.get("classes", {}) for result in columns.values()]
    for name in dict.fromkeys(name for classes in by_class for name in classes):
        cells = [_percent(classes.get(name, {}).get(key)) for classes in by_class for key in _KEYS]
        table.add_row(Text(name), *cells)  # as Text, a name such as "[old] chair" is not read as markup
    return table


def boxes_table(boxes: Boxes) -> Table:
    table = Table("class", box=SIMPLE)
    for heading in ("score", "x", "y", "z", "size x", "size y", "size z", "yaw °"):
        table.add_column(heading, justify="right", overflow="fold")
    assert boxes.score is not None
    for label, score, (*place, yaw) in zip(boxes.label, boxes.score, boxes.array, strict=True):
        table.add_row(Text(label), *(f"{value:.2f}" for value in (score, *place)), f"{math.degrees(yaw):.0f}")
    return table


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
