"""What `evaluate` found out about a run besides its AP, as charts and as a few figures."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from ohda.report.curves import Point

_MEASURES = ("precision", "recall")


def diagnostic_charts(
    before: Mapping[str, Any], after: Mapping[str, Any], steps: int
) -> dict[str, list[Point]]:
    probes = {0: before["domain_probe"], steps: after["domain_probe"]}
    charts = {
        "domain_probe": [
            Point(step, "accuracy", value) for step, value in probes.items() if value is not None
        ]
    }
    for measure in _MEASURES:
        charts[f"pseudo_label_{measure}"] = [
            Point(int(step), series, value)
            for step, sample in after["pseudo_labels"].items()
            for series, value in sample[measure].items()
        ]
    return {name: points for name, points in charts.items() if points}


def pseudo_label_means(charts: Mapping[str, list[Point]]) -> dict[str, float]:
    """Over all classes and samples."""
    return {
        name: round(fmean(point.value for point in charts[name] if point.series == "all"), 2)
        for name in (f"pseudo_label_{measure}" for measure in _MEASURES)
        if name in charts
    }
