"""The datasets that can be registered, and how to recognise each one's layouts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ohda.datasets.folder import DataFolder
from ohda.datasets.front3d.houses import Houses
from ohda.datasets.furniture.collection import LIBRARY_FILES, MESH_FILES, Collection
from ohda.datasets.scannet.mmdet3d import Mmdet3dScans
from ohda.datasets.scannet.raw import RawScans
from ohda.datasets.scannet.scans import Scans
from ohda.datasets.scannet.votenet import VoteNetScans
from ohda.datasets.scans import ScanFolder
from ohda.datasets.sunrgbd.frames import Frames
from ohda.datasets.sunrgbd.loose import LooseFrames
from ohda.datasets.sunrgbd.matlab import MatlabFrames
from ohda.datasets.sunrgbd.mmdet3d import Mmdet3dFrames
from ohda.datasets.sunrgbd.official import OfficialFrames
from ohda.datasets.sunrgbd.votenet import FOLDER_PREFIX, VoteNetFrames
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say


class Contents(Protocol):
    """What a folder holds, whatever the params."""

    items: list[str]
    skipped: Counter[str]  # what is left out of `items`, by reason

    def check(self, item: str) -> list[str]:
        """Raise OhdaError if the item is unusable. Otherwise name the files that reading it takes."""


@dataclass(frozen=True)
class Layout[C: Contents]:
    name: str
    marker: str  # a glob that matches in the layout's root
    patterns: tuple[str, ...]  # globs for every file that the reader may want
    contents: Callable[[DataFolder], C]
    usual_roots: tuple[str, ...] = ()  # subfolders of the user's path in which to look as well
    parts: tuple[str, ...] = ()  # globs for subfolders of the root that users may name instead of it
    marker_in_words: str = ""  # for messages, where the glob is hard to read

    def root(self, path: Path) -> Path | None:
        candidates = [path, *(path / name for name in self.usual_roots)]
        if any(path.match(part) for part in self.parts):
            candidates.append(path.parent)
        return next((folder for folder in candidates if any(folder.glob(self.marker))), None)


FURNITURE = [
    Layout(
        "libraries",
        LIBRARY_FILES,
        (LIBRARY_FILES, MESH_FILES),
        Collection,
        usual_roots=("furniture",),
        marker_in_words="*.sh3f",
    ),
    Layout("meshes", MESH_FILES, (MESH_FILES,), Collection, marker_in_words="GROUP/*.ply, .obj or .glb"),
]
FRONT3D = [
    Layout(
        "official",
        "3D-FRONT/*.json",
        (
            "3D-FRONT/[!.]*.json",
            "model_info.json",
            "3D-FUTURE-model*/model_info.json",
            "3D-FUTURE-model*/*/raw_model.obj",
        ),
        Houses,
        parts=("3D-FRONT", "3D-FUTURE-model*"),
    )
]
# A folder may hold several layouts. The first wins, so the most complete comes first.
SCANNET: list[Layout[Scans]] = [
    Layout("raw", "scene????_??/scene*", ("scene????_??/scene*",), RawScans, usual_roots=("scans",)),
    Layout(
        "votenet",
        "scene????_??_vert.npy",
        ("scene????_??_*.npy",),
        VoteNetScans,
        usual_roots=("scannet_train_detection_data",),
    ),
    Layout(
        "mmdet3d",
        "scannet_infos*.pkl",
        ("scannet_infos*.pkl", "points/scene*.bin", "*_mask/scene*.bin"),
        Mmdet3dScans,
        parts=("points", "instance_mask", "semantic_mask"),
    ),
]
SUNRGBD: list[Layout[Frames]] = [
    Layout(
        "official",
        "SUNRGBD/*/*/*/depth",
        (
            "SUNRGBDMeta*.mat",
            "SUNRGBD/SUNRGBDMeta*.mat",
            "SUNRGBDtoolbox/Metadata/SUNRGBDMeta*.mat",
            "SUNRGBD/*/*/*/depth/*.png",
            "SUNRGBD/xtion/sun3ddata/*/*/*/depth/*.png",
        ),
        OfficialFrames,
        usual_roots=("OFFICIAL_SUNRGBD",),
        parts=("SUNRGBD",),
    ),
    Layout(
        "matlab",
        "depth/[0-9]*.mat",
        ("depth/[0-9]*.mat", "label/[0-9]*.txt", "label_v1/[0-9]*.txt"),
        MatlabFrames,
        usual_roots=("sunrgbd_trainval",),
    ),
    Layout(
        "votenet",
        f"{FOLDER_PREFIX}_v*/*_pc.npz",
        (f"{FOLDER_PREFIX}_v*/*_pc.npz", f"{FOLDER_PREFIX}_v*/*_bbox.npy"),
        VoteNetFrames,
        parts=(f"{FOLDER_PREFIX}_v*",),
    ),
    Layout(
        "mmdet3d",
        "sunrgbd*_infos*.pkl",
        ("sunrgbd*_infos*.pkl", "points/[0-9]*.bin"),
        Mmdet3dFrames,
        parts=("points",),
    ),
    Layout(
        "frames",
        "*/intrinsics.txt",
        ("*/intrinsics.txt", "*/extrinsics/[!.]*.txt", "*/depth/[!.]*.png"),
        LooseFrames,
    ),
]
SCANS = [Layout("files", "*", ("*",), ScanFolder)]
LAYOUTS: dict[str, list[Layout[Contents]]] = {
    "front3d": [*FRONT3D],
    "furniture": [*FURNITURE],
    "scannet": [*SCANNET],
    "scans": [*SCANS],
    "sunrgbd": [*SUNRGBD],
}


def layouts_of(dataset: str) -> list[Layout[Contents]]:
    if dataset not in LAYOUTS:
        raise OhdaError(f"{dataset!r} is not a dataset that ohda reads from a folder: {', '.join(LAYOUTS)}.")
    return LAYOUTS[dataset]


def recognise[C: Contents](
    dataset: str, layouts: list[Layout[C]], path: Path
) -> tuple[Layout[C], DataFolder]:
    """The layout at `path`, and its files, unverified."""
    if not path.is_dir():
        raise OhdaError(f"{path} {'is a file' if path.exists() else 'does not exist'}. Name a folder.")
    for layout in layouts:
        if root := layout.root(absolute(path)):
            if root == absolute(path).parent:
                say(f"{path.name} is only a part of the dataset, so all of {root} is read.")
            return layout, DataFolder.unregistered(dataset, root, layout.patterns)
    expected = "; ".join(f"{layout.marker_in_words or layout.marker} ({layout.name})" for layout in layouts)
    raise OhdaError(f"{path} holds no {dataset} data in a known layout. Name a folder with: {expected}.")


def absolute(path: Path) -> Path:
    # A link keeps its own name and neighbours: `3D-FRONT` may point to another disk.
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()
