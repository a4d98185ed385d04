"""A folder of the user's own scans as a target, with or without a labels.json."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ohda.datasets.dataset import Reading, Split
from ohda.datasets.folder import DataFolder
from ohda.datasets.scan_files.reading import SUFFIXES, by_id, decode_scan, is_scan
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import read_boxes
from ohda.geometry.frame import least_turned
from ohda.geometry.framing.find import BareSurface, find_frame
from ohda.geometry.room_scan import MIN_POINTS
from ohda.geometry.scene import Scene
from ohda.geometry.tiling import even_points, tiles
from ohda.kernels.points_in_boxes import count_points_in_boxes
from ohda.params.scans import OwnScans
from ohda.params.section import BoxConvention
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say

_LABELS = "labels.json"
_HELD_OUT = 4  # one scan in so many, where all are labelled


class ScanFolder:
    """Items are the files' stems."""

    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self.paths = by_id([folder.root / name for name in folder.files if is_scan(folder.root / name)])
        if not self.paths:
            raise OhdaError(f"{folder.root} holds no scan. Name a folder with files of {' '.join(SUFFIXES)}.")
        self.items = list(self.paths)
        self.skipped = Counter[str]()
        self._label_files = [name for name in folder.files if name.lower() == _LABELS][:1]
        self.labels: dict[str, Boxes] = {}
        for name in self._label_files:
            folder.read(name)  # which verifies it
            self.labels = read_boxes(folder.root / name)
            self._check_labels(folder.root / name)

    def _check_labels(self, path: Path) -> None:
        if any(len(boxes) and boxes.score is not None for boxes in self.labels.values()):
            raise OhdaError(f'{path} has scores, as predictions do. If its boxes are right, remove "score".')
        if unknown := [id for id in self.labels if id not in self.paths]:
            if len(unknown) == len(self.labels):
                raise OhdaError(
                    f"{path} labels none of the scans beside it: it has {unknown[0]!r}. A scene's id is its"
                    f" file's name without the extension, such as {self.items[0]!r}."
                )
            self.skipped[f"labels of scenes that have no file, such as {unknown[0]!r}"] = len(unknown)

    def load(self, item: str, used: list[str] | None = None) -> tuple[np.ndarray, int]:
        """As `decode_scan`. The names of the files that it reads are added to `used`."""

        def read(name: str) -> bytes:
            if used is not None:
                used.append(name)
            return self.folder.read(name)

        return decode_scan(self.paths[item], read)

    def check(self, item: str) -> list[str]:
        used = list(self._label_files)
        self.load(item, used)
        return used


class ScansReader:
    """Scenes come levelled and in metres. A large scan comes as its tiles, named `<id>#<number>`."""

    def __init__(
        self, scans: ScanFolder, settings: OwnScans, classes: Sequence[str], convention: BoxConvention
    ) -> None:
        self._scans, self._settings, self._convention = scans, settings, convention
        self._classes = list(classes)
        named = {label for boxes in scans.labels.values() for label in boxes.label.tolist()}
        if misspelt := sorted(name for name in named - set(classes) if name.lower() in classes):
            raise OhdaError(f"{_LABELS} has the class {misspelt[0]!r}. Spell it as `classes` does.")

    def items(self) -> dict[Split, list[str]]:
        """The labelled scans are held out or, if all are labelled, some of them."""
        labelled = self._labelled()
        val = labelled[::_HELD_OUT] if labelled == self._scans.items else labelled
        return {"train": [item for item in self._scans.items if item not in val], "val": val}

    def splits(self, *, transductive: bool) -> dict[Split, list[str]]:
        """With no "val", every scan is evaluated."""
        everything, labelled = self._scans.items, self._labelled()
        if not labelled or (transductive and labelled == everything):
            return {"train": everything}
        if transductive:
            return {"train": everything, "val": labelled}
        if not (items := self.items())["train"]:
            raise OhdaError("One scan cannot be both adapted to and held out. Set target.val: all.")
        say(f"scans: adapting to {len(items['train']):,} scans, and scoring on {len(items['val']):,} others.")
        return items

    def is_labelled(self, scene: str) -> bool:
        """Whether a scene with no boxes is known to hold no object."""
        return (scene if scene in self._scans.paths else scene.rpartition("#")[0]) in self._scans.labels

    def _labelled(self) -> list[str]:
        return [item for item in self._scans.items if item in self._scans.labels]

    def read(self, item: str) -> Reading:
        path, settings = self._scans.paths[item], self._settings
        scan, not_finite = self._scans.load(item)
        try:
            up, unit = (None if hint == "auto" else str(hint) for hint in (settings.up, settings.unit))
            frame = find_frame(scan, as_is=settings.as_is, up=up, unit=unit)
            points = even_points(scan, frame)
            parts = [tile for tile in tiles(points) if len(tile.points) >= MIN_POINTS]
        except BareSurface:
            return Reading([], Counter({"scans of one bare surface": 1}))
        except OhdaError as error:
            remedy = " In the pipeline, these options are under target.scans." if "--" in str(error) else ""
            raise OhdaError(f"{path}: {error}{remedy}") from error

        boxes = frame.boxes_in(self._scans.labels.get(item, Boxes.of()))
        if len(boxes) and np.mean(count_points_in_boxes(points[None], boxes.array[None]) > 0) < 0.5:
            raise OhdaError(
                f"{path}: most of its boxes in {_LABELS} hold no point. Give them in the file's own"
                " coordinates and unit."
            )
        known = np.isin(boxes.label, self._classes)
        boxes = least_turned(boxes[known]) if self._convention == "aligned" else boxes[known]
        scenes = []
        for number, tile in enumerate(parts):
            (low, high), place = np.percentile(tile.points[:, :2], [0, 100], axis=0), boxes.center[:, :2]
            inside = ((place >= low) & (place <= high)).all(axis=1)
            id, labels = (f"{item}#{number}", boxes[inside]) if len(parts) > 1 else (item, boxes)
            scenes.append(Scene.from_scan(id, tile.points, labels))
        skipped = {"points that are not finite": not_finite, "labels outside `classes`": int((~known).sum())}
        return Reading(scenes, +Counter(skipped))
