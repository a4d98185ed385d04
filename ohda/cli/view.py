"""ohda view"""

import reprlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ohda.cli.detect import AsIs, UnitName, UpAxis
from ohda.geometry.conventions import check_hints
from ohda.runtime.errors import OhdaError, about
from ohda.runtime.files import replacing
from ohda.runtime.progress import say

if TYPE_CHECKING:
    from ohda.geometry.boxes import Boxes

_MOST_BOXES = 10_000
_MOST_POINTS, _MOST_ON_A_PAGE = 400_000, 120_000
_IMAGE_SIZE = (1600, 1100)


def view(
    scan: Annotated[Path, typer.Argument(help="A file in any format that `ohda detect` reads.")],
    boxes: Annotated[Path | None, typer.Argument(help="Boxes JSON: detections or labels.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write a .png or .html file, and open no window.")] = None,
    min_score: Annotated[float, typer.Option(help="Leave out boxes that score less.")] = 0.5,
    as_is: AsIs = False,
    up: UpAxis = None,
    unit: UnitName = None,
) -> None:
    """Look at a scan and its boxes: in a window, or on a page where there is no display."""
    from ohda.datasets.scan_files.reading import by_id, read_scan
    from ohda.geometry.boxes import Boxes
    from ohda.report.framed import frame_to_draw, framed_picture
    from ohda.report.page.turnable import view_page
    from ohda.report.raster import draw_image
    from ohda.report.window import show_window

    check_hints(as_is, up, unit)
    if out and out.suffix.lower() not in (".png", ".html"):
        raise OhdaError(f"--out {out} names no format. End it in .png or .html.")
    (id,) = by_id([scan])
    drawn = _boxes_of(id, boxes, min_score) if boxes else Boxes.of()
    points = read_scan(scan)
    frame = frame_to_draw(points, drawn, as_is, up, unit)
    if frame.found:
        say(f"{scan}: {frame}.")
    with about(boxes):
        picture = framed_picture(points, drawn, frame, _MOST_POINTS, open_top=frame.found or as_is)

    if out is None:
        try:
            return show_window(scan.name, picture)
        except OhdaError as error:
            say(f"{error}\nWriting a page instead. For an image, pass --out NAME.png.")
            out = Path(f"{scan.stem}.view.html")
    with replacing(out) as partial:
        if out.suffix.lower() == ".png":
            draw_image(picture, _IMAGE_SIZE).save(partial, "PNG")
        else:
            partial.write_text(view_page(scan.name, picture.thinned(_MOST_ON_A_PAGE)), "utf-8", "replace")
    say(f"Wrote {out}.")


def _boxes_of(id: str, path: Path, min_score: float) -> "Boxes":
    from ohda.geometry.boxes_json import read_boxes

    scenes = read_boxes(path)
    if id not in scenes:
        if len(scenes) != 1:
            raise OhdaError(
                f"{path} has no scene {id!r}, only {reprlib.repr(list(scenes))}. Name the scan after one."
            )
        (id,) = scenes
        say(f"{path} has only the scene {id!r}, so its boxes are drawn.")
    boxes = scenes[id]
    if boxes.score is not None and (weak := boxes.score < min_score).any():
        say(f"Left out boxes that score under {min_score:g}: {weak.sum():,}. Lower --min-score to see them.")
        boxes = boxes[~weak]
    if len(boxes) > _MOST_BOXES:
        raise OhdaError(
            f"{path} has {len(boxes):,} boxes to draw, and the limit is {_MOST_BOXES:,}. Raise --min-score."
        )
    return boxes
