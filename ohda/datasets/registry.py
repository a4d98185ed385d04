"""Registering a dataset's folder, and opening what was registered."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ohda.datasets.dataset import Dataset
from ohda.datasets.folder import DataFolder
from ohda.datasets.front3d.reader import Front3dReader
from ohda.datasets.furniture.collection import Collection
from ohda.datasets.layouts import (
    FRONT3D,
    FURNITURE,
    SCANNET,
    SCANS,
    SUNRGBD,
    Contents,
    Layout,
    absolute,
    layouts_of,
    recognise,
)
from ohda.datasets.manifest import Manifest, manifest_path, read_manifest, write_manifest
from ohda.datasets.omissions import Omissions
from ohda.datasets.scannet.reader import ScanNetReader
from ohda.datasets.scans import ScansReader
from ohda.datasets.sunrgbd.reader import SunRgbdReader
from ohda.params.front3d import Front3d
from ohda.params.scans import OwnScans
from ohda.params.section import BoxConvention
from ohda.params.sunrgbd import SunRgbd
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing
from ohda.runtime.machine import setting, store_setting
from ohda.runtime.parallel import parallel_map
from ohda.runtime.progress import say

_HOW_TO_GET = {
    "furniture": "Get Sweet Home 3D's libraries (`sudo apt install sweethome3d-furniture`)",
    "scans": "Put your scans in one folder",
}


def register(dataset: str, path: Path) -> Manifest:
    """Check the data at `path`, write its manifest and remember the folder. A failure changes nothing."""
    layout, folder = recognise(dataset, layouts_of(dataset), path)
    contents = layout.contents(folder)
    used, omissions = set[str](), Omissions(contents.skipped)
    for files, left_out in parallel_map(partial(_check, contents), contents.items, "Checking", "items"):
        used.update(files)
        omissions += left_out
    omissions.report(dataset, len(contents.items))
    names = sorted(used)
    checksums = parallel_map(folder.checksum, names, "Checksumming", "files")
    manifest = Manifest(layout.name, dict(zip(names, checksums, strict=True)), list(omissions.unreadable))
    with replacing(manifest_path(dataset)) as unfinished:
        write_manifest(unfinished, manifest)
        store_setting(f"data_{dataset}", str(folder.root))
    if registered_path(dataset) != folder.root:
        say(f"OHDA_DATA_{dataset.upper()} is set, so stages will read {registered_path(dataset)}.")
    return manifest


def _check(contents: Contents, item: str) -> tuple[list[str], Omissions]:
    files, omissions = [], Omissions()
    with omissions.reading(item):
        files = contents.check(item)
    return files, omissions


def registered_path(dataset: str) -> Path | None:
    """Where this machine keeps the dataset."""
    stored = setting(f"data_{dataset}")
    return None if stored is None else Path(stored)


def open_front3d(
    settings: Front3d, classes: Sequence[str], density: float, val_share: float, data_seed: int
) -> Dataset:
    return Front3dReader(_registered("front3d", FRONT3D), settings, classes, density, val_share, data_seed)


def open_furniture() -> Collection:
    return _registered("furniture", FURNITURE)


def open_scannet(classes: Sequence[str]) -> Dataset:
    return ScanNetReader(_registered("scannet", SCANNET), classes)


def open_scans(settings: OwnScans, classes: Sequence[str], convention: BoxConvention) -> ScansReader:
    return ScansReader(_registered("scans", SCANS), settings, classes, convention)


def open_sunrgbd(settings: SunRgbd, classes: Sequence[str]) -> Dataset:
    return SunRgbdReader(_registered("sunrgbd", SUNRGBD), settings, classes)


def _registered[C: Contents](dataset: str, layouts: list[Layout[C]]) -> C:
    command = f"`ohda data add {dataset} PATH`"
    manifest = read_manifest(manifest_path(dataset))
    if manifest.layout is None:
        how = _HOW_TO_GET.get(dataset, "Download it")
        raise OhdaError(f"The dataset {dataset} is not registered. {how}, then run {command}.")
    layout = next((layout for layout in layouts if layout.name == manifest.layout), None)
    if layout is None:
        raise OhdaError(
            f"{manifest_path(dataset)} has the unknown layout {manifest.layout!r}. "
            f"Update ohda, or run {command} again."
        )
    path = registered_path(dataset)
    remedy = f"Set OHDA_DATA_{dataset.upper()} to your copy, or run {command}."
    if path is None:
        raise OhdaError(f"{dataset} is registered, but this machine has no folder for it. {remedy}")
    root = layout.root(absolute(path))
    if root is None:
        raise OhdaError(f"{dataset} is registered in the {layout.name} layout, which {path} lacks. {remedy}")
    contents = layout.contents(
        DataFolder(dataset, root, dict(manifest.files), frozenset(manifest.unreadable))
    )
    contents.items = [item for item in contents.items if item not in manifest.unreadable]
    cause = f"it was so when registered. Mend it, and run {command} again."
    omissions = Omissions(contents.skipped, dict.fromkeys(manifest.unreadable, cause))
    omissions.report(dataset, len(contents.items) + len(manifest.unreadable))
    return contents
