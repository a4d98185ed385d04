"""Results over seeds as Markdown, CSV or LaTeX."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from tabulate import tabulate

from ohda.tables.rows import Run, Tables

Results = Mapping[Run, Sequence[Mapping[str, Any]]]
"""Each run's metrics.json for every seed."""
Figures = Mapping[str, Mapping[str, float]]

_MEANS = ("mAP25", "mAP50")


class Line(NamedTuple):
    table: str
    title: str
    columns: dict[str, list[float]]  # a value for each seed


def lines_of(tables: Tables, results: Results, paper: Figures) -> Iterator[Line]:
    for table, rows in tables.items():
        for title, row in rows.items():
            if row.run in results:
                seeds = [metrics[row.model] for metrics in results[row.run]]
                columns = {
                    name: [seed["classes"][name]["ap25"] for seed in seeds] for name in seeds[0]["classes"]
                }
                yield Line(
                    table, title, columns | {mean: [seed[mean.lower()] for seed in seeds] for mean in _MEANS}
                )
                if title in paper:
                    yield Line(
                        table, f"{title} (paper)", {name: [value] for name, value in paper[title].items()}
                    )


def as_text(lines: Sequence[Line], classes: Sequence[str], form: str, caption: str) -> str:
    columns = [*(name for name in classes if name in lines[0].columns), *_MEANS]
    if form == "csv":
        return _as_csv(lines, columns, caption)
    parts = []
    for table in dict.fromkeys(line.table for line in lines):
        cells = [
            [line.title, *(_cell(line.columns[name], name in _MEANS) for name in columns)]
            for line in lines
            if line.table == table
        ]
        style = "latex_booktabs" if form == "latex" else "pipe"
        aligned = ["left", *["right"] * len(columns)]
        text = tabulate(cells, [table, *columns], style, disable_numparse=True, colalign=aligned)
        parts.append(text.replace("±", r"$\pm$") if form == "latex" else text)
    return "\n\n".join([*parts, f"% {caption}" if form == "latex" else caption]) + "\n"


def _cell(values: list[float], with_deviation: bool) -> str:
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if with_deviation and len(values) > 1 else "")


def _as_csv(lines: Sequence[Line], columns: Sequence[str], caption: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    headings = [heading for name in columns for heading in (name, f"{name} deviation")]
    writer.writerow(["section", "row", *headings, "caption"])  # "table" is a class
    for line in lines:
        cells = [line.table, line.title]
        for values in (line.columns[name] for name in columns):
            cells += [f"{fmean(values):.2f}", f"{stdev(values):.2f}" if len(values) > 1 else ""]
        writer.writerow([*cells, caption])
    return text.getvalue()
