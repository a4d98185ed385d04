"""ohda detect"""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ohda.runtime.errors import OhdaError, about


def detect(
    scans: Annotated[list[Path], typer.Argument(help="PLY files, one room each.")],
    model: Annotated[Path, typer.Option(help="A model file.")] = Path(
        "data/models/adapted/model.safetensors"
    ),
    all: Annotated[
        bool, typer.Option("--all", help="The low-score, per-class list that AP is computed on.")
    ] = False,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="The scans are in metres, +Z up, with walls along the axes.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print boxes JSON instead of tables.")] = False,
) -> None:
    """Find the furniture in scans. Boxes are in each file's own coordinates."""
    if not as_is:
        raise OhdaError(
            "ohda cannot find a scan's frame by itself. Bring the scans into metres, with +Z up and the"
            " walls along the axes, and confirm it with --as-is."
        )
    scans = list(dict.fromkeys(scans))
    id, count = Counter(path.stem for path in scans).most_common(1)[0]
    if count > 1:
        raise OhdaError(
            f"{count} files are named {id!r}, and the name is a scene's id. Rename or split them."
        )

    from rich.console import Console

    from ohda.datasets.scan_files import read_scan
    from ohda.detector.detector import Detector
    from ohda.geometry.boxes_json import detection_record
    from ohda.report.table import boxes_table
    from ohda.runtime.progress import say

    detector, found = Detector.load(model), {}
    for path in scans:
        try:
            points = read_scan(path)
            with about(path):
                found[path.stem] = detector.detect(points, all=all)
        except OhdaError as error:  # one bad file should not cost the others their results
            say(f"error: {error}")
    if as_json and found:
        print(json.dumps({"scenes": [detection_record(id, boxes) for id, boxes in found.items()]}))
    else:
        for id, boxes in found.items():
            print(f"{id}: {len(boxes) or 'no'} {'box' if len(boxes) == 1 else 'boxes'}")
            if len(boxes):
                Console().print(boxes_table(boxes))
    if len(found) < len(scans):
        raise typer.Exit(1)
