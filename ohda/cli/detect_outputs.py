"""What `ohda detect` prints and writes."""

import csv
import io
import json
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from rich.box import SIMPLE
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ohda.datasets.scan_files.box_meshes import boxes_glb, boxes_ply
from ohda.datasets.scan_files.results import CSV_HEADER, is_result
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import box_records, detection_record
from ohda.report.palette import class_colour
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing

_MESHES = (".glb", ".ply")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


class Outputs:
    """Refuses bad names when it is made, before the work is done."""

    def __init__(self, printed: str | None, files: list[Path], scans: Mapping[str, Path]) -> None:
        self._printed, self._files, self._several = printed, files, len(scans) > 1
        inputs = {path.resolve() for path in scans.values()}
        for file in files:
            if file.suffix.lower() not in (*_TEXTS, *_MESHES):
                raise OhdaError(f"--out {file} names no format. End it in .json, .csv, .glb or .ply.")
            if blocker := next((parent for parent in file.parents if parent.is_file()), None):
                raise OhdaError(f"--out {file} lies inside {blocker}, which is a file. Name another folder.")
            for path in {self._path(file, id) for id in scans}:
                if path.resolve() in inputs or (path.exists() and not is_result(path)):
                    raise OhdaError(
                        f"--out would write over {path}, which is not an earlier result. Name another file."
                    )

    def of_scan(self, id: str, boxes: Boxes, points: np.ndarray) -> None:
        if not self._printed:
            print(f"{id}: {len(boxes) or 'no'} {'box' if len(boxes) == 1 else 'boxes'}")
            if len(boxes):
                Console().print(_table(boxes))
        for file in self._files:
            if (suffix := file.suffix.lower()) in _MESHES:
                mesh = (
                    boxes_ply(boxes, class_colour)
                    if suffix == ".ply"
                    else boxes_glb(boxes, points, class_colour)
                )
                _write(self._path(file, id), mesh)

    def of_all(self, found: Mapping[str, Boxes]) -> None:
        if self._printed:
            sys.stdout.write(_TEXTS[self._printed](found))
        for file in self._files:
            if (suffix := file.suffix.lower()) in _TEXTS:
                # Excel takes a CSV file for UTF-8 only if it starts with the mark.
                encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
                _write(file, _TEXTS[suffix](found).encode(encoding, "replace"))

    def _path(self, file: Path, id: str) -> Path:
        """A mesh holds one scan."""
        one_each = self._several and file.suffix.lower() in _MESHES
        return file.with_stem(f"{file.stem}-{id}") if one_each else file


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def _table(boxes: Boxes) -> Table:
    table = Table("class", box=SIMPLE, collapse_padding=True, pad_edge=False)
    for heading in ("score", "x", "y", "z", "length", "width", "height", "yaw °"):
        table.add_column(heading, justify="right", overflow="fold")
    assert boxes.score is not None
    decimals = max(2 - int(np.floor(np.log10(np.median(boxes.size) * 3 + 1e-9))), 0)  # to about a centimetre
    for label, score, (*place, yaw) in zip(boxes.label, boxes.score, boxes.array, strict=True):
        numbers = (f"{value:.{decimals}f}" for value in place)
        table.add_row(Text(label), f"{score:.2f}", *numbers, str(round(np.degrees(yaw))))
    return table


def _as_json(found: Mapping[str, Boxes]) -> str:
    return json.dumps({"scenes": [detection_record(id, boxes) for id, boxes in found.items()]}) + "\n"


def _as_csv(found: Mapping[str, Boxes]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    text.write(f"{CSV_HEADER}\n")
    for id, boxes in found.items():
        for box in box_records(boxes):
            numbers = box["score"], *box["center"], *box["size"], box["yaw"], *np.round(boxes.up, 6).tolist()
            writer.writerow([_inert(id), _inert(box["label"]), *numbers])
    return text.getvalue()


def _inert(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_SIGNS) else name


_TEXTS = {".json": _as_json, ".csv": _as_csv}
