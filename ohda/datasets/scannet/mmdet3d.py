"""mmdetection3d's export: pickled infos with the boxes, and headerless points and masks."""

from typing import Any, NamedTuple

import numpy as np

from ohda.datasets.folder import DataFolder
from ohda.datasets.mmdet3d_files import bin_points, match_points, scan_name
from ohda.datasets.pickles import load_pickle
from ohda.datasets.scannet.scans import ExportedScans, Scan, align, alignment, stored_boxes
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError

_NYU40_OF_INDEX = dict(enumerate([3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 24, 28, 33, 34, 36, 39]))
_BOX_MARGIN = 0.01
_MESH_STEP = 0.1  # successive vertices of a mesh are mostly nearer than this; those of a subsample are not


class _Info(NamedTuple):
    boxes: Boxes
    matrix: np.ndarray | None  # absent before version 0.14, when points were stored aligned


class Mmdet3dScans(ExportedScans):
    def __init__(self, folder: DataFolder) -> None:
        self._infos: dict[str, _Info] = {}
        self._info_files = [name for name in folder.files if name.endswith(".pkl")]
        for name in self._info_files:
            self._infos |= folder.parse(name, _infos, "mmdetection3d's ScanNet infos")
        found, unmatched = match_points(folder, set(self._infos), "scans")
        super().__init__(folder, found, labelled=lambda scan: len(self._infos[scan].boxes) > 0)
        self.skipped += unmatched

    def files(self, scan: str) -> list[str]:
        return [f"points/{scan}.bin", *self._info_files, *self.used_masks(scan)]

    def mask_files(self, scan: str) -> list[str]:
        return [f"semantic_mask/{scan}.bin", f"instance_mask/{scan}.bin"]

    def decode_mask(self, content: bytes) -> np.ndarray:
        return np.frombuffer(content, "<i8")

    def load(self, scan: str) -> Scan:
        points_file = self.files(scan)[0]
        boxes, matrix = self._infos[scan]
        points = self.folder.parse(points_file, bin_points, "a file of points")
        if matrix is not None:
            # Updated infos can lie beside older points that are aligned already. The boxes tell.
            points = min(align(points, matrix), points, key=lambda candidate: _empty_boxes(candidate, boxes))
        loaded = self.assemble(scan, points_file, points, boxes)
        # Without masks nothing gives the length, but a whole mesh has vertices in every one of its boxes.
        checkable = not self.has_nightstands(scan) and _in_mesh_order(loaded.points)
        if checkable and (empty := _empty_boxes(loaded.points, boxes)):
            raise OhdaError(
                f"{self.folder.root / points_file} has no points in {empty} of its {len(boxes)} boxes: it "
                "is cut short, or from another export than the infos. Copy or export it again."
            )
        return loaded


def _infos(content: bytes) -> dict[str, _Info]:
    document = load_pickle(content)
    if isinstance(document, dict):
        return dict(map(_new_entry, document["data_list"]))
    return dict(map(_old_entry, document))


def _new_entry(entry: dict[str, Any]) -> tuple[str, _Info]:
    instances = entry.get("instances", [])
    rows, indices = [one["bbox_3d"] for one in instances], [one["bbox_label_3d"] for one in instances]
    return scan_name(entry["lidar_points"]["lidar_path"]), _info(
        rows, indices, entry.get("axis_align_matrix")
    )


def _old_entry(entry: dict[str, Any]) -> tuple[str, _Info]:
    annos = entry.get("annos", {})
    rows, indices = (annos["gt_boxes_upright_depth"], annos["class"]) if annos.get("gt_num") else ([], [])
    return scan_name(entry["pts_path"]), _info(rows, indices, annos.get("axis_align_matrix"))


def _info(rows: Any, indices: Any, matrix: Any) -> _Info:
    nyu40_ids = [_NYU40_OF_INDEX.get(int(index), 0) for index in indices]
    boxes = stored_boxes(np.asarray(rows, np.float64).reshape(len(nyu40_ids), 6), nyu40_ids)
    return _Info(boxes, None if matrix is None else alignment(matrix))


def _empty_boxes(points: np.ndarray, boxes: Boxes) -> int:
    empty = 0
    for center, half in zip(boxes.center, boxes.size / 2 + _BOX_MARGIN, strict=True):
        slab = points[np.abs(points[:, 0] - center[0]) <= half[0]]
        empty += not (np.abs(slab - center) <= half).all(axis=1).any()
    return empty


def _in_mesh_order(points: np.ndarray) -> bool:
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return bool(np.count_nonzero(steps < _MESH_STEP) >= len(steps) / 2)
