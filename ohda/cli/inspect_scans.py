"""`ohda inspect scans`: each file as it is read, in its own coordinates, and the frame that is found."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import typer

from ohda.datasets.layouts import SCANS, recognise
from ohda.datasets.scan_files.reading import read_scan, scans_at
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import box_records
from ohda.geometry.framing.find import find_frame
from ohda.runtime.errors import OhdaError
from ohda.runtime.parallel import parallel_map
from ohda.runtime.progress import say


def inspect_scans(path: Path, as_json: bool) -> None:
    paths, labels, skipped = scans_at([path]), dict[str, Boxes](), Counter[str]()
    if path.is_dir():
        layout, folder = recognise("scans", SCANS, path)
        contents = layout.contents(folder)
        labels, skipped = contents.labels, contents.skipped
    scenes = []
    for scene in parallel_map(partial(_describe, labels), list(paths.items()), "Reading", "files"):
        if isinstance(scene, OhdaError):
            say(f"error: {scene}")
        else:
            scenes.append(scene)
    skipped += Counter({"unreadable files": len(paths) - len(scenes)})
    if as_json and scenes:
        print(json.dumps({"scenes": scenes, "skipped": skipped}, allow_nan=False))
    elif scenes:
        for scene in scenes:
            sides = " by ".join(f"{high - low:.4g}" for low, high in zip(*scene["bounds"], strict=True))
            labelled = f", labelled boxes: {len(scene['boxes'])}" if scene["id"] in labels else ""
            print(f"{scene['id']}: {scene['points']:,} points, {sides}{labelled}\n    {scene['frame']}")
        for reason, count in skipped.items():
            print(f"Skipped {reason}: {count:,}")
    if len(scenes) < len(paths):
        raise typer.Exit(1)


def _describe(labels: dict[str, Boxes], scan: tuple[str, Path]) -> dict[str, Any] | OhdaError:
    id, path = scan
    try:
        points = read_scan(path)
    except OhdaError as error:
        return error
    try:
        frame = str(find_frame(points))
    except OhdaError as doubt:
        frame = f"no frame: {doubt}"
    boxes = labels.get(id, Boxes.of())
    bounds = [points.min(axis=0).round(6).tolist(), points.max(axis=0).round(6).tolist()]
    described = {
        "id": id,
        "points": len(points),
        "bounds": bounds,
        "frame": frame,
        "boxes": box_records(boxes),
    }
    return described | ({"up": boxes.up} if id in labels else {})
