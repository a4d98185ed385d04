"""ScanNet as downloaded: a folder for each scan, with its mesh, segments and objects."""

import json

import numpy as np

from ohda.datasets.folder import DataFolder
from ohda.datasets.scan_files import finite_rows, ply_vertices
from ohda.datasets.scannet.facts import RAW_LABELS
from ohda.datasets.scannet.scans import TEST_SCANS, Scan, Scans, align, alignment, hull, require_one_per_point
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError

_SUFFIXES = (".txt", "_vh_clean_2.ply", "_vh_clean_2.0.010000.segs.json", ".aggregation.json")
_CLASS_OF_LABEL = {raw: label for label, raw_labels in RAW_LABELS.items() for raw in raw_labels}


class RawScans(Scans):
    def __init__(self, folder: DataFolder) -> None:
        found = (name.partition("/")[0] for name in folder.files)
        super().__init__(folder, found, labelled=lambda scan: self.files(scan)[-1] in folder.files)
        # The download script puts test scans beside the others.
        if beside := len(list(folder.root.parent.glob("scans_test/scene????_??"))):
            self.skipped[TEST_SCANS] += beside

    def files(self, scan: str) -> list[str]:
        return [f"{scan}/{scan}{suffix}" for suffix in _SUFFIXES]

    def load(self, scan: str) -> Scan:
        folder = self.folder
        info_file, mesh_file, segments_file, objects_file = self.files(scan)
        matrix = folder.parse(info_file, _axis_alignment, "a scan's description")
        if matrix is None:
            raise OhdaError(
                f"{folder.root / info_file} has no axisAlignment: it is from ScanNet v1, which ohda does not "
                "read, or it is cut short. Download ScanNet v2."
            )
        points = align(folder.parse(mesh_file, ply_vertices, "a PLY file"), matrix)
        finite = finite_rows(points, folder.root / mesh_file)
        segment = folder.parse(segments_file, _segments, "a list of segments")
        require_one_per_point(folder, segments_file, segment, mesh_file, points)
        points, segment = points[finite], segment[finite]
        boxes = []
        for label, segments in folder.parse(objects_file, _objects, "a list of objects"):
            members = points[np.isin(segment, segments)]
            if len(members):
                boxes.append(hull(members, label))
            elif finite.all():
                raise OhdaError(
                    f"{folder.root / objects_file} has a {label} of segments that {segments_file} lacks, "
                    "so the two are from different meshes. Download both again."
                )
        return Scan(points, Boxes.concatenate(boxes), int(np.count_nonzero(~finite)))


def _axis_alignment(content: bytes) -> np.ndarray | None:
    for line in content.splitlines():
        key, _, value = line.partition(b"=")
        if key.strip() == b"axisAlignment":
            return alignment([float(number) for number in value.split()])
    return None


def _segments(content: bytes) -> np.ndarray:
    return np.array(json.loads(content)["segIndices"], np.int64)


def _objects(content: bytes) -> list[tuple[str, np.ndarray]]:
    return [
        (_CLASS_OF_LABEL[group["label"]], np.array(group["segments"], np.int64))
        for group in json.loads(content)["segGroups"]
        if group["label"] in _CLASS_OF_LABEL and group["segments"]
    ]
