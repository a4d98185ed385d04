"""Line charts: precision against recall, and whatever was logged over the steps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from plotly.colors import qualitative

from ohda.report.curves import Point
from ohda.report.page.rendering import Figure, literal
from ohda.report.palette import INK, class_colour, css

MODEL_COLOURS = ("#9aa3b2", "#2456d6")
_WHOLES = ("all", "total", "accuracy")

# Title and explanation, by stage and chart.
_SELF_TRAINING = {
    ("adapt", "pseudo_labels"): ("Pseudo labels per scan", "A class that falls to zero is no longer taught."),
    ("adapt", "pseudo_label_precision"): ("Their precision, %", "At IoU 0.25. Training never sees this."),
    ("adapt", "pseudo_label_recall"): ("Their recall, %", "At IoU 0.25. Training never sees this."),
    ("adapt", "thresholds_objectness"): ("Objectness threshold", "A flat line may sit on a clamp."),
    ("adapt", "thresholds_classification"): ("Class threshold", "A pseudo label passes all three."),
    ("adapt", "thresholds_iou"): ("IoU threshold", "On the overlap that the model predicts."),
}
_TRAINING = {
    ("pretrain", "loss"): ("Pretraining loss", "Each term before its weight, on a log scale."),
    ("adapt", "loss"): ("Adaptation loss", "Each term before its weight, on a log scale."),
    ("adapt", "discriminator"): (
        "Discriminator's accuracy",
        "0.5 means that it cannot tell the domains apart.",
    ),
}


class Chart(NamedTuple):
    title: str
    note: str
    figure: Figure


Logged = Mapping[str, Mapping[str, list[Point]]]


def self_training_charts(logged: Logged) -> list[Chart]:
    return [
        Chart(*words, _over_steps(logged[stage][name]))
        for (stage, name), words in _SELF_TRAINING.items()
        if name in logged[stage]
    ]


def training_charts(logged: Logged) -> list[Chart]:
    terms = {point.series for charts in logged.values() for point in charts.get("loss", [])}
    colours = dict(zip(sorted(terms - set(_WHOLES)), cycle(qualitative.Bold + qualitative.Pastel)))
    return [
        Chart(*words, _over_steps(logged[stage][name], colours, log=name == "loss"))
        for (stage, name), words in _TRAINING.items()
        if name in logged[stage]
    ]


def precision_charts(models: Sequence[Mapping[str, Any]]) -> list[Chart]:
    """One for each class, from each model's `precision_curves`."""
    charts = []
    for name, first in models[0].items():
        data = [
            {
                "x0": 0.5,
                "dx": 1,
                "y": curves[name][key],
                "mode": "lines",
                "line": {"color": colour, "dash": dash, "width": width},
                "hovertemplate": "precision %{y:.0f} % at recall %{x:.0f} %<extra></extra>",
            }
            for curves, colour in zip(models, MODEL_COLOURS, strict=True)
            for key, dash, width in (("ap25", "solid", 2.2), ("ap50", "3px,2px", 1.3))
        ]
        percent = {"range": [0, 102], "tickvals": [0, 50, 100]}
        layout = _layout(percent | {"title": {"text": "recall", "standoff": 2}}, percent) | {
            "showlegend": False
        }
        charts.append(Chart(name, f"{first['labels']:,} labelled", {"data": data, "layout": layout}))
    return charts


def _over_steps(points: list[Point], colours: Mapping[str, str] | None = None, log: bool = False) -> Figure:
    """Without `colours`, the series are classes, and the page has one key for them."""
    curves = defaultdict(list)
    for point in points:
        curves[point.series].append(point)
    data = []
    for series, curve in curves.items():
        colour = (colours or {}).get(series) or css(class_colour(series))
        line = {"color": css(INK), "width": 2.6} if series in _WHOLES else {"color": colour, "width": 1.4}
        data.append(
            {
                "name": literal(series),
                "x": [point.step for point in curve],
                "y": [float(f"{point.value:.4g}") for point in curve],
                "mode": "lines" if len(curve) > 1 else "markers",
                "line": line,
            }
        )
    steps = {"title": {"text": "step", "standoff": 2}, "rangemode": "tozero"}
    legend = {"font": {"size": 10}, "itemwidth": 30, "tracegroupgap": 0}
    layout = _layout(steps, {"type": "log", "dtick": 1} if log else {})
    return {
        "data": data,
        "layout": layout | {"legend": legend, "showlegend": bool(colours) and len(data) > 1},
    }


def _layout(x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
    axis = {"gridcolor": "#eceef2", "zeroline": False, "automargin": True}
    return {
        "xaxis": axis | x,
        "yaxis": axis | y,
        "margin": {"l": 30, "r": 8, "t": 8, "b": 34},
        "font": {"family": "system-ui, sans-serif", "size": 11, "color": "#5b6474"},
    }
