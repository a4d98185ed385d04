"""The report of one run of the pipeline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.report.page.charts import (
    MODEL_COLOURS,
    Logged,
    precision_charts,
    self_training_charts,
    training_charts,
)
from ohda.report.page.rendering import render
from ohda.report.page.turnable import turnable
from ohda.report.picture import Picture
from ohda.shards.parquet import Shard

_MODELS = ("Source only", "Adapted")
_STEPS = ("As furnished", "After OAA", "After OAA and VSS")
_SCANS, _POINTS = 8, 30_000


class Evaluated(NamedTuple):
    """What `evaluate` wrote of one model."""

    confident: Mapping[str, Boxes]
    on_target: dict[str, Any]
    on_source: dict[str, Any]
    precision: dict[str, Any]
    diagnostics: dict[str, Any]


@dataclass(frozen=True)
class Run:
    source: str
    target: str
    method: str
    details: Mapping[str, Any]
    models: Sequence[Evaluated]  # source-only, then adapted
    charts: Logged
    example_room: Sequence[Scene]  # at each of _STEPS
    scans: Sequence[Shard]
    labels: Mapping[str, Boxes]


def report_page(run: Run) -> str:
    scored = bool(run.models[0].on_target)
    health = [model.diagnostics["health"] for model in run.models]
    found = [signs["target"] for signs in health]
    expected = health[0]["source_labels"]
    room = {
        title: Picture.of(scene.points, _POINTS).with_boxes(scene.boxes).see_through()
        for title, scene in zip(_STEPS, run.example_room, strict=True)
    }
    return render(
        "report.html",
        run=run,
        scored=scored,
        tiled=run.target == "scans" and any(id.endswith("#1") for id in run.models[0].confident),
        models=list(zip(_MODELS, MODEL_COLOURS, strict=True)),
        results=[model.on_target for model in run.models],
        min_score=health[0]["min_score"],
        found=found,
        expected=expected,
        classes=sorted({name for signs in (*found, expected) for name in signs["classes"]}),
        precision=precision_charts([model.precision for model in run.models]),
        taught=sorted({point.series for point in run.charts["adapt"].get("pseudo_labels", [])} - {"all"}),
        most_per_scan=max(
            (row["per_scene"] for signs in found for row in signs["classes"].values()), default=0
        ),
        self_training=self_training_charts(run.charts),
        training=training_charts(run.charts),
        scans=[_scan_with_boxes(scan, run, scored) for scan in _spread(run.scans)],
        room=turnable(run.example_room[0].id, room),
    )


def _scan_with_boxes(scan: Scene, run: Run, scored: bool) -> dict[str, Any]:
    boxes = {title: model.confident[scan.id] for title, model in zip(_MODELS, run.models, strict=True)}
    if scored and scan.id in run.labels:
        boxes["Labels"] = run.labels[scan.id]
    every_box = Boxes.concatenate([replace(drawn, score=None) for drawn in boxes.values()])
    picture = Picture.of(scan.points, _POINTS).with_boxes(every_box).see_through()
    return turnable(scan.id, {title: picture.with_boxes(drawn) for title, drawn in boxes.items()})


def _spread(shards: Sequence[Shard]) -> Iterator[Scene]:
    """Evenly over the whole set, and blind to how well either model does."""
    places = [(shard, row) for shard in shards for row in range(shard.scene_count)]
    for index in np.linspace(0, len(places) - 1, min(_SCANS, len(places))).round().astype(int):
        shard, row = places[index]
        yield next(islice(shard.scenes(), row, None))
