"""`ohda inspect`: what a reader sees in a folder."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ohda.cli.data import DatasetName, DatasetPath

if TYPE_CHECKING:
    from ohda.datasets.dataset import Dataset
    from ohda.datasets.layouts import Contents
    from ohda.datasets.omissions import Omissions
    from ohda.params.schema import Params


def inspect(
    name: DatasetName,
    path: DatasetPath,
    as_json: Annotated[bool, typer.Option("--json", help="Print every scene's boxes as JSON.")] = False,
) -> None:
    """Show what the reader sees: scenes, points, boxes per class, and what it skipped and why."""
    from ohda.datasets.omissions import Omissions
    from ohda.params.load import project_or_shipped_params
    from ohda.runtime.parallel import parallel_map

    if name == "furniture":
        return _inspect_furniture(path, as_json)
    if name == "scans":
        from ohda.cli.inspect_scans import inspect_scans

        return inspect_scans(path, as_json)
    params = project_or_shipped_params()
    layout, contents, dataset = _open(name, path, params)
    scenes, omissions = [], Omissions(contents.skipped)
    for records, left_out in parallel_map(partial(_describe, dataset), contents.items, "Reading", "items"):
        scenes += records
        omissions += left_out
    Omissions(unreadable=omissions.unreadable).report(name, len(contents.items))
    skipped = omissions.skipped + Counter({"unreadable items": len(omissions.unreadable)})
    if as_json:
        print(json.dumps({"scenes": scenes, "skipped": skipped}, allow_nan=False))
        return
    labels = Counter(box["label"] for scene in scenes for box in scene["boxes"])
    print(f"{name}, {layout} layout")
    _print_counts("Read", {"scenes": len(scenes), "points": sum(scene["points"] for scene in scenes)})
    _print_counts("Boxes", {label: labels[label] for label in params.classes})
    _print_counts("Skipped", dict(skipped.most_common()))


def _inspect_furniture(path: Path, as_json: bool) -> None:
    from ohda.datasets.layouts import FURNITURE, recognise

    layout, folder = recognise("furniture", FURNITURE, path)
    collection = layout.contents(folder)
    models, skipped = collection.models()
    skipped += collection.skipped
    groups = Counter(sorted(model.group for model in models))
    if as_json:
        print(json.dumps({"meshes": groups, "skipped": skipped}))
        return
    print(f"furniture, {layout.name} layout")
    _print_counts("Meshes", groups)
    _print_counts("Skipped", dict(skipped.most_common()))


def _open(name: str, path: Path, params: "Params") -> tuple[str, "Contents", "Dataset"]:
    from ohda.datasets.front3d.houses import Houses
    from ohda.datasets.front3d.reader import Front3dReader
    from ohda.datasets.layouts import layouts_of, recognise
    from ohda.datasets.scannet.reader import ScanNetReader
    from ohda.datasets.scannet.scans import Scans
    from ohda.datasets.sunrgbd.frames import Frames
    from ohda.datasets.sunrgbd.reader import SunRgbdReader

    layout, folder = recognise(name, layouts_of(name), path)
    contents = layout.contents(folder)
    if isinstance(contents, Scans):
        return layout.name, contents, ScanNetReader(contents, params.classes)
    if isinstance(contents, Frames):
        return layout.name, contents, SunRgbdReader(contents, params.target.sunrgbd, params.classes)
    assert isinstance(contents, Houses)
    source = params.source
    reader = Front3dReader(
        contents, source.front3d, params.classes, source.density, source.val_share, params.data_seed
    )
    return layout.name, contents, reader


def _describe(dataset: "Dataset", item: str) -> tuple[list[dict[str, Any]], "Omissions"]:
    """Runs in a worker, so that the points themselves never pile up."""
    from ohda.datasets.omissions import Omissions
    from ohda.geometry.boxes_json import box_records

    omissions, records = Omissions(), []
    for scene in omissions.scenes(dataset, item):
        corners = (scene.points.min(axis=0), scene.points.max(axis=0)) if len(scene.points) else ()
        bounds = [corner.astype(float).round(6).tolist() for corner in corners]
        records.append(
            {"id": scene.id, "points": len(scene.points), "bounds": bounds, "boxes": box_records(scene.boxes)}
        )
    return records, omissions


def _print_counts(title: str, counts: dict[str, int]) -> None:
    print(f"\n{title}{'' if counts else ' nothing'}")
    for name, count in counts.items():
        print(f"{count:>13,}  {name}")
