"""Boxes JSON, the one exchange format.

{"scenes": [{"id": "room", "boxes": [
    {"label": "bed", "center": [1, 2, 0.4], "size": [2, 1.6, 0.8], "yaw": 0, "score": 0.97}]}]}
"""

import gc
import json
import math
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypedDict
from unicodedata import normalize

import numpy as np
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from ohda.geometry.boxes import PLUS_Z, UNLABELLED, Boxes, Direction
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import write_json
from ohda.runtime.limits import refuse_large

# Decimal places, not significant digits, so that survey coordinates keep their millimetres.
_DECIMALS = 6
# Finer, because scores that round to the same value lose their order, and AP with it.
_SCORE_DECIMALS = 9

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Length = Annotated[_Number, Field(ge=0)]


class _Record(TypedDict):
    label: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    center: Annotated[list[_Number], Field(min_length=3, max_length=3)]
    size: Annotated[list[_Length], Field(min_length=3, max_length=3)]
    yaw: _Number
    score: NotRequired[_Number | None]


_RECORDS = TypeAdapter(list[_Record])
_VECTOR = TypeAdapter(tuple[_Number, _Number, _Number])


def box_records(boxes: Boxes) -> list[dict[str, Any]]:
    """One scene's "boxes" list. UNLABELLED boxes are left out."""
    boxes = boxes[boxes.label != UNLABELLED]
    rows = (boxes.array.astype(np.float64).round(_DECIMALS) + 0.0).tolist()  # adding 0 turns -0.0 into 0.0
    records = [
        {"label": label, "center": row[:3], "size": row[3:6], "yaw": row[6]}
        for label, row in zip(boxes.label.tolist(), rows, strict=True)
    ]
    if boxes.score is not None:
        scores = boxes.score.astype(np.float64).round(_SCORE_DECIMALS).tolist()
        for record, score in zip(records, scores, strict=True):
            record["score"] = score
    return records


def detection_record(id: str, boxes: Boxes) -> dict[str, Any]:
    """A scene as `ohda detect` prints it: with its up vector, and each box's corners."""
    corners = boxes.corners().round(_DECIMALS).tolist()
    records = [record | {"corners": eight} for record, eight in zip(box_records(boxes), corners, strict=True)]
    return {"id": id, "up": [round(value, _SCORE_DECIMALS) + 0.0 for value in boxes.up], "boxes": records}


def write_boxes(path: Path, scenes: Mapping[str, Boxes]) -> None:
    document = {"scenes": [{"id": id, "boxes": box_records(boxes)} for id, boxes in scenes.items()]}
    write_json(path, document, indent=None)


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """JSON has no cycles, and searching a large file's million lists for them doubles the time to read it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_garbage_collection_paused()
def read_boxes(path: Path) -> dict[str, Boxes]:
    try:
        refuse_large(path)
        content = path.read_bytes()
    except OSError as error:
        raise OhdaError(f"{path}: {error.strerror}. Name a boxes JSON file.") from error
    if not content.strip():
        raise OhdaError(f"{path} is empty. Write or copy it again.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise OhdaError(f"{path} is not valid JSON, or was cut short: {error}.") from error
    return parse_boxes(document, str(path))


def parse_boxes(document: object, origin: str) -> dict[str, Boxes]:
    """Boxes by scene id. Unknown keys are ignored. Errors begin with `origin`, and count from 1."""
    if not isinstance(document, Mapping) or not isinstance(document.get("scenes"), list):
        raise OhdaError(f'{origin} is not boxes JSON, which is {{"scenes": [{{"id": …, "boxes": […]}}]}}.')
    scenes: dict[str, Boxes] = {}
    for number, scene in enumerate(document["scenes"], start=1):
        if not isinstance(scene, Mapping) or not isinstance(scene.get("id"), str):
            raise OhdaError(f'{origin}: scene {number} needs an "id" that is text, in quotes.')
        id = normalize("NFC", scene["id"])  # macOS spells the accents in file names another way
        where = f"{origin}: scene {id!r}"
        if id in scenes:
            raise OhdaError(f"{where} appears twice. Give each scene its own id.")
        if not isinstance(scene.get("boxes"), list):
            raise OhdaError(f'{where} needs a "boxes" list, which may be empty.')
        scenes[id] = replace(_parse_records(scene["boxes"], where), up=_parse_up(scene.get("up"), where))
    return scenes


def _parse_up(unchecked: object, where: str) -> Direction:
    if unchecked is None:
        return PLUS_Z
    with suppress(ValidationError):
        x, y, z = _VECTOR.validate_python(unchecked)
        if length := math.hypot(x, y, z):
            return x / length, y / length, z / length
    raise OhdaError(f'{where}: "up" should be a direction, such as [0, 1, 0].')


def _parse_records(unchecked: list[object], where: str) -> Boxes:
    try:
        records = _RECORDS.validate_python(unchecked)
    except ValidationError as error:
        fault = error.errors()[0]
        index, *keys = fault["loc"]
        field = f', "{keys[0]}"' if keys else ""
        found = "" if fault["type"] == "missing" else f" (found {reprlib.repr(fault['input'])})"
        raise OhdaError(f"{where}, box {int(index) + 1}{field}: {fault['msg']}{found}.") from error
    scores = [record.get("score") for record in records]
    unscored = scores.count(None)
    if 0 < unscored < len(scores):
        raise OhdaError(f'{where}, box {scores.index(None) + 1} has no "score", though other boxes have one.')
    values: list[float] = []
    for record in records:
        values += record["center"]
        values += record["size"]
        values.append(record["yaw"])
    return Boxes.of(
        np.fromiter(values, np.float64, len(values)),
        [normalize("NFC", record["label"]) for record in records],
        None if unscored == len(scores) else np.array(scores),
    )
