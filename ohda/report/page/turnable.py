"""Pictures that turn in 3D, side by side under one camera."""

import base64
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ohda.report.page.rendering import Figure, literal, render
from ohda.report.palette import class_colour, css
from ohda.report.picture import EDGES, EYE, Picture

_TONES = 32
_MOST_CAPTIONS = 100  # more would hide the scan
_SPAN = 30_000  # of the integers that coordinates travel as


def view_page(name: str, picture: Picture) -> str:
    return render("view.html", scene=turnable(name, {"": picture.see_through()}, captions=True))


def turnable(name: str, pictures: Mapping[str, Picture], captions: bool = False) -> dict[str, Any]:
    """`pictures` are by title. Those that share their points carry them once."""
    lows, highs = zip(*(picture.bounds() for picture in pictures.values()), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    scale = _SPAN / np.abs([low, high]).max()
    clouds = {id(picture.points): picture.points for picture in pictures.values()}
    return {
        "name": name,
        "clouds": [
            {axis: _packed(values, "i2") for axis, values in _by_axis(points * scale).items()}
            for points in clouds.values()
        ],
        "panels": [
            {
                "title": title,
                "counts": sorted(Counter(picture.boxes.label.tolist()).items()),
                "cloud": list(clouds).index(id(picture.points)),
                "spacing": picture.spacing / np.linalg.norm(high - low),
                "data": [_points(picture), *_boxes(picture, scale)],
                "captions": _captions(picture, scale) if captions else [],
            }
            for title, picture in pictures.items()
        ],
        "layout": _layout(low * scale, high * scale),
    }


def _points(picture: Picture) -> Figure:
    """One number holds a point's paint and its tone: the colour scale runs dark to light for each paint."""
    paints, index = picture.paints()
    last = len(paints) * _TONES - 1
    scale = [
        [(number * _TONES + step) / last, "rgb({:.0f},{:.0f},{:.0f})".format(*np.multiply(paint, tone))]
        for number, paint in enumerate(paints)
        for step, tone in ((0, 0), (_TONES - 1, 0.95 if number == 0 else 1))
    ]
    colour = _packed(index * _TONES + picture.tones() * (_TONES - 1), "u2")
    marker = {"color": colour, "colorscale": scale, "cmin": 0, "cmax": last, "line": {"width": 0}}
    marker["symbol"] = "square"  # a circle is dozens of triangles
    return {"type": "scatter3d", "mode": "markers", "hoverinfo": "skip", "marker": marker}


def _boxes(picture: Picture, scale: float) -> list[Figure]:
    corners = (picture.boxes.corners() * scale).round()
    texts = np.array([literal(caption) for caption in picture.captions()])
    traces = []
    for name in picture.classes:
        chosen, colour = picture.boxes.label == name, css(class_colour(name))
        # A missing point after each edge lifts the pen.
        edges = np.pad(corners[chosen][:, EDGES], [(0, 0), (0, 0), (0, 1), (0, 0)], constant_values=np.nan)
        lines = {axis: _packed(values, "f4") for axis, values in _by_axis(edges.reshape(-1, 3)).items()}
        tops = {axis: values.tolist() for axis, values in _by_axis(corners[chosen, 4:].mean(axis=1)).items()}
        traces += [
            {"type": "scatter3d", "mode": "lines", "hoverinfo": "skip", "line": {"color": colour, "width": 4}}
            | lines,
            {
                "type": "scatter3d",
                "mode": "markers",
                "hoverinfo": "text",
                "text": texts[chosen].tolist(),
                "marker": {"color": colour, "size": 4},
            }
            | tops,
        ]
    return traces


def _captions(picture: Picture, scale: float) -> list[dict[str, Any]]:
    """The first comes last, and so lies on top."""
    tops = (picture.boxes.corners()[:, 4:].mean(axis=1) * scale).round()
    style = {"showarrow": False, "yshift": 13, "font": {"color": "white", "size": 12}}
    return [
        style | _by_axis(top) | {"text": literal(caption), "bgcolor": css(class_colour(name))}
        for top, caption, name in zip(tops, picture.captions(), picture.boxes.label, strict=True)
    ][:_MOST_CAPTIONS][::-1]


def _layout(low: np.ndarray, high: np.ndarray) -> dict[str, Any]:
    axes = {
        f"{axis}axis": {"visible": False, "showspikes": False, "range": ends.tolist()}
        for axis, ends in _by_axis(np.stack([low, high])).items()
    }
    scene = axes | {
        "aspectmode": "manual",
        "aspectratio": _by_axis((high - low) / np.linalg.norm(high - low)),
        "camera": {"eye": _by_axis(1.1 * EYE), "center": {"x": 0, "y": 0, "z": -0.06}},
        "dragmode": "turntable",
    }
    return {"scene": scene, "showlegend": False, "margin": dict.fromkeys("lrtb", 0)}


def _by_axis(points: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip("xyz", points.T, strict=True))


def _packed(values: np.ndarray, dtype: str) -> dict[str, str]:
    return {"dtype": dtype, "bdata": base64.b64encode(values.round().astype(f"<{dtype}").tobytes()).decode()}
