"""ohda detect"""

import gc
from pathlib import Path
from typing import Annotated

import typer

from ohda.geometry.conventions import check_hints
from ohda.runtime.errors import OhdaError, about
from ohda.runtime.progress import say
from ohda.shipped.paths import SHIPPED_MODEL

_ADAPTED = Path("data/models/adapted/model.safetensors")

AsIs = Annotated[
    bool, typer.Option("--as-is", help="The scans are in metres, +Z up, with walls along the axes.")
]
UpAxis = Annotated[
    str | None, typer.Option(metavar="AXIS", help="z, -y and so on, if a scan does not show which way is up.")
]
UnitName = Annotated[
    str | None,
    typer.Option(metavar="U", help="m, cm, mm, ft, in or the metres in one unit, if a scan leaves doubt."),
]


def detect(
    scans: Annotated[
        list[Path],
        typer.Argument(help="Files or folders: PLY, PCD, OBJ, GLB, LAS, E57, NPY or text."),
    ],
    model: Annotated[
        Path, typer.Option(metavar="FILE", help="A model file.", show_default="the shipped one")
    ] = SHIPPED_MODEL,
    all: Annotated[
        bool, typer.Option("--all", help="The low-score, per-class list that AP is computed on.")
    ] = False,
    as_is: AsIs = False,
    up: UpAxis = None,
    unit: UnitName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print boxes JSON instead of tables.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV instead of tables.")] = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also write a .json, .csv, .glb or .ply file. May be repeated."),
    ] = None,
) -> None:
    """Find the furniture in scans. Boxes are in each file's own coordinates."""
    from ohda.cli.detect_outputs import Outputs
    from ohda.datasets.scan_files.reading import read_scan, scans_at

    check_hints(as_is, up, unit)
    if as_json and as_csv:
        raise OhdaError("--json and --csv both print. Choose one, and write the other with --out.")
    paths = scans_at(scans)
    outputs = Outputs(".json" if as_json else ".csv" if as_csv else None, out or [], paths)

    if model == SHIPPED_MODEL and _ADAPTED.exists():
        say(f"Using the shipped model. For this project's own, add --model {_ADAPTED}")

    # Searching torch's objects for garbage, while it loads and again at exit, takes longer than the network.
    gc.disable()
    from ohda.detector.detector import Detector
    from ohda.geometry.boxes import Boxes
    from ohda.geometry.framing.find import BareSurface, find_frame

    gc.freeze()
    gc.enable()
    detector, found, failed = Detector.load(model), {}, False
    for id, path in paths.items():
        try:
            points = read_scan(path)
            with about(path):
                try:
                    frame = find_frame(points, as_is=as_is, up=up, unit=unit)
                    if frame.found:
                        say(f"{path}: {frame}.")
                    found[id] = detector.detect_in(frame, points, all=all)
                except BareSurface as remark:
                    say(f"{path}: {remark}")
                    found[id] = Boxes.of(score=())
            outputs.of_scan(id, found[id], points)
        except OhdaError as error:  # one bad file should not cost the others their results
            say(f"error: {error}")
            failed = True
    if found:
        outputs.of_all(found)
    if failed:
        raise typer.Exit(1)
