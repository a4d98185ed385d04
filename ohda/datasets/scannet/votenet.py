"""VoteNet's export: four arrays for each scan, already aligned."""

import numpy as np

from ohda.datasets.decoding import load_array, xyz_columns
from ohda.datasets.folder import DataFolder
from ohda.datasets.scannet.scans import ExportedScans, Scan, stored_boxes
from ohda.geometry.boxes import Boxes


class VoteNetScans(ExportedScans):
    def __init__(self, folder: DataFolder) -> None:
        found = (name[: len("scene0000_00")] for name in folder.files)
        super().__init__(folder, found, labelled=lambda scan: f"{scan}_bbox.npy" in folder.files)

    def files(self, scan: str) -> list[str]:
        return [f"{scan}_vert.npy", f"{scan}_bbox.npy", *self.used_masks(scan)]

    def mask_files(self, scan: str) -> list[str]:
        return [f"{scan}_sem_label.npy", f"{scan}_ins_label.npy"]

    def decode_mask(self, content: bytes) -> np.ndarray:
        return load_array(content).astype(np.int64)

    def load(self, scan: str) -> Scan:
        points_file, boxes_file, *_ = self.files(scan)
        points = self.folder.parse(points_file, _points, "an array of points")
        boxes = self.folder.parse(boxes_file, _boxes, "an array of boxes")
        return self.assemble(scan, points_file, points, boxes)


def _points(content: bytes) -> np.ndarray:
    return xyz_columns(load_array(content))


def _boxes(content: bytes) -> Boxes:
    rows = load_array(content)
    if rows.ndim != 2 or rows.shape[1] != 7:
        raise ValueError(f"its shape is {rows.shape}, not (N, 7)")
    return stored_boxes(rows[:, :6], rows[:, 6])
