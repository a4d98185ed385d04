"""DVCLive writes a file per curve. These become a file per chart, with a series for each curve."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Point(NamedTuple):
    step: int
    series: str
    value: float


def read_charts(live_folder: Path) -> dict[str, list[Point]]:
    """The curve `loss/vote` is the series `vote` of the chart `loss`."""
    charts = defaultdict(list)
    for path in sorted(live_folder.glob("plots/metrics/*/*.tsv")):
        with path.open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                charts[path.parent.name].append(Point(int(row["step"]), path.stem, float(row[path.stem])))
    return dict(charts)


def write_chart(path: Path, points: list[Point]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Point._fields)
        writer.writerows((step, series, f"{value:.5g}") for step, series, value in points)


def mean_over_run(points: list[Point], series: str) -> float:
    """Each point is a mean over the steps since the one before it."""
    total, previous = 0.0, 0
    for point in points:
        if point.series == series:
            total += point.value * (point.step - previous)
            previous = point.step
    return total / previous
