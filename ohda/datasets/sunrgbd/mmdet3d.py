"""mmdetection3d's export: pickled infos with the boxes, and headerless points."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ohda.datasets.folder import DataFolder
from ohda.datasets.mmdet3d_files import bin_points, match_points, scan_name
from ohda.datasets.omissions import Omissions
from ohda.datasets.pickles import load_pickle
from ohda.datasets.sunrgbd.frames import UNVERSIONED, Frames, indexed_labels, labelled_boxes
from ohda.datasets.sunrgbd.yaw_sign import settled_sign, yaw_votes
from ohda.geometry.boxes import Boxes
from ohda.params.sunrgbd import Yaw
from ohda.runtime.errors import OhdaError
from ohda.runtime.parallel import parallel_map
from ohda.runtime.progress import say

_SIGNS = {"counterclockwise": 1, "clockwise": -1}


class _Infos(NamedTuple):
    boxes: dict[str, Boxes]  # by frame
    sign_is_known: bool


class Mmdet3dFrames(Frames):
    """Yaw turned counter-clockwise in v1.0.0rc0, and infos became a dict in 1.1: a list has either sign."""

    def __init__(self, folder: DataFolder) -> None:
        names = [name for name in folder.files if name.endswith(".pkl")]
        self._infos = {name: folder.parse(name, _infos, "mmdetection3d's SUN RGB-D infos") for name in names}
        listed = {frame for infos in self._infos.values() for frame in infos.boxes}
        found, unmatched = match_points(folder, listed, "frames")
        super().__init__(folder, found, [UNVERSIONED])
        self.skipped += unmatched

    def point_files(self, frame: str, version: str) -> list[str]:
        return [f"points/{frame}.bin"]

    def label_files(self, frame: str, version: str) -> list[str]:
        return list(self._infos)

    def points(self, frame: str, version: str) -> np.ndarray:
        return self.folder.parse(self.point_files(frame, version)[0], bin_points, "a file of points")

    def boxes(self, frame: str, version: str) -> Boxes:
        """Their yaws are as stored until `settle_yaws` has run."""
        return next(infos.boxes[frame] for infos in self._infos.values() if frame in infos.boxes)

    def settle_yaws(self, stated: Yaw) -> None:
        """Make every yaw counter-clockwise, with one sign for each file."""
        for name, infos in self._infos.items():
            if not infos.sign_is_known:
                flip = [1] * 6 + [self._measured_sign(name) if stated == "auto" else _SIGNS[stated]]
                turned = {frame: replace(one, array=one.array * flip) for frame, one in infos.boxes.items()}
                self._infos[name] = _Infos(turned, sign_is_known=True)
        self._require_agreement()

    def _measured_sign(self, name: str) -> int:
        boxes = self._infos[name].boxes
        frames = [frame for frame in self.items if len(boxes.get(frame, ()))]
        if not frames:
            return 1
        found = parallel_map(partial(self._votes, name), frames, "Settling the yaw's sign", "frames")
        votes = [vote for some in found for vote in some]
        if (sign := settled_sign(votes)) is None:
            raise OhdaError(
                f"{self.folder.root / name} does not record which way its yaws turn, and its {len(votes):,} "
                "boxes do not settle it. In params.yaml, set target.sunrgbd.yaw to clockwise if "
                "mmdetection3d before v1.0.0rc0 wrote it, or else to counterclockwise."
            )
        way = "counter-clockwise" if sign > 0 else "clockwise"
        say(f"sunrgbd: the yaws in {name} are {way}, by the points in its {len(votes):,} boxes.")
        return sign

    def _votes(self, name: str, frame: str) -> list[float]:
        with Omissions().reading(frame):  # an unreadable frame is named when its turn comes to be read
            return yaw_votes(self.finite_points(frame, UNVERSIONED)[0], self._infos[name].boxes[frame])
        return []

    def _require_agreement(self) -> None:
        for frame in self.items:
            (first, boxes), *others = (
                (n, i.boxes[frame]) for n, i in self._infos.items() if frame in i.boxes
            )
            for name, other in others:
                alike = np.array_equal(boxes.label, other.label)
                if not (alike and np.allclose(boxes.corners(), other.corners(), atol=1e-3)):
                    raise OhdaError(
                        f"{self.folder.root / first} and {name} give different boxes for frame {frame}. "
                        "Remove one of them, or correct target.sunrgbd.yaw in params.yaml."
                    )


def _infos(content: bytes) -> _Infos:
    document = load_pickle(content)
    if isinstance(document, dict):
        return _Infos(dict(map(_new_entry, document["data_list"])), sign_is_known=True)
    return _Infos(dict(map(_old_entry, document)), sign_is_known=False)


def _new_entry(entry: dict[str, Any]) -> tuple[str, Boxes]:
    instances = entry.get("instances", [])
    rows, indices = [one["bbox_3d"] for one in instances], [one["bbox_label_3d"] for one in instances]
    return scan_name(entry["lidar_points"]["lidar_path"]), labelled_boxes(rows, indexed_labels(indices))


def _old_entry(entry: dict[str, Any]) -> tuple[str, Boxes]:
    annos = entry["annos"]
    rows, indices = (annos["gt_boxes_upright_depth"], annos["class"]) if annos["gt_num"] else ([], [])
    return scan_name(entry["pts_path"]), labelled_boxes(rows, indexed_labels(indices))
