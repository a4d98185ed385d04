"""From a file's name to its points. Each format's library is imported on use: some take half a second."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from unicodedata import normalize

import numpy as np

from ohda.datasets.decoding import decoding, refuse_empty
from ohda.datasets.scan_files.clouds import e57_points, las_points, npy_points, pcd_points
from ohda.datasets.scan_files.meshes import gltf_points, obj_points
from ohda.datasets.scan_files.ply import ply_points
from ohda.datasets.scan_files.results import is_result
from ohda.datasets.scan_files.text import text_points
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import MAX_SCAN_BYTES, refuse_large
from ohda.runtime.progress import say

_SELF_CONTAINED: dict[str, Callable[[bytes], np.ndarray]] = {
    ".ply": ply_points,
    ".pcd": pcd_points,
    ".obj": obj_points,
    ".las": las_points,
    ".laz": las_points,
    ".e57": e57_points,
    ".npy": npy_points,
    **dict.fromkeys((".xyz", ".csv", ".tsv", ".txt", ".pts", ".asc"), text_points),
}
SUFFIXES = (*_SELF_CONTAINED, ".glb", ".gltf")
_NOTES = ("readme", "notes", "license", "licence")


def read_scan(path: str | os.PathLike[str]) -> np.ndarray:
    """The (N, 3) float64 points of a scan, in the file's own coordinates. A mesh is sampled by area.

    Reads PLY, PCD, OBJ, GLB, glTF, LAS, LAZ, E57, NPY and delimited text, or raises OhdaError.
    Points that are not finite are dropped, and counted on standard error.
    """
    path = Path(path)
    points, dropped = decode_scan(path, lambda name: _content(path.parent / name))
    if dropped:
        say(f"{path}: dropped {dropped:,} of {len(points) + dropped:,} points that are not finite.")
    return points


def decode_scan(path: Path, beside: Callable[[str], bytes]) -> tuple[np.ndarray, int]:
    """The finite points, and how many others there were. `beside` reads the files of `path`'s folder."""
    suffix = path.suffix.lower()
    if path.is_dir():
        raise OhdaError(f"{path} is not a file. Name one of the scans in it.")
    if path.exists() and suffix not in SUFFIXES:
        raise OhdaError(f"{path} is in no format that ohda reads. Export it as one of {' '.join(SUFFIXES)}.")
    content = beside(path.name)
    refuse_empty(path, content)
    decoder = _SELF_CONTAINED.get(suffix) or partial(gltf_points, beside=beside)
    with decoding(path, f"a {suffix[1:].upper()} file"), np.errstate(all="ignore"):
        try:
            points = np.ascontiguousarray(decoder(content), np.float64)
        except OhdaError as error:
            raise type(error)(f"{path}: {error}") from error
    finite = finite_rows(points, path)
    return (points, 0) if finite.all() else (points[finite], int(np.count_nonzero(~finite)))


def finite_rows(points: np.ndarray, path: Path) -> np.ndarray:
    """A mask of the usable points, of which there must be some."""
    finite = np.all(np.isfinite(points), axis=1)
    if not finite.any():
        raise OhdaError(f"{path} holds no {'finite ' if len(points) else ''}points. Export or copy it again.")
    return finite


def scans_at(paths: Iterable[Path]) -> dict[str, Path]:
    """By id: the files among `paths`, and the scans that lie directly in the folders."""
    files = []
    for path in paths:
        inside = sorted(file for file in path.iterdir() if is_scan(file)) if path.is_dir() else [path]
        if not inside:
            raise OhdaError(f"{path} holds no scan. Name a folder with files of {' '.join(SUFFIXES)}.")
        files += inside
    return by_id({file.absolute(): file for file in files}.values())


def by_id(files: Collection[Path]) -> dict[str, Path]:
    # As boxes JSON spells them. A name unpacked from a Windows archive may not be UTF-8.
    ids = [normalize("NFC", os.fsencode(file.stem).decode(errors="replace")) for file in files]
    for id, count in Counter(ids).most_common(1):
        if count > 1:
            raise OhdaError(
                f"{count} files are named {id!r}, and the name is a scene's id. Rename or split them."
            )
    return dict(zip(ids, files, strict=True))


def is_scan(file: Path) -> bool:
    """Of a file in a folder. Hidden files, notes and earlier results are not."""
    named = file.suffix.lower() in SUFFIXES and file.name[0] != "." and file.stem.lower() not in _NOTES
    return named and not is_result(file)


def _content(path: Path) -> bytes:
    try:
        refuse_large(path, MAX_SCAN_BYTES)
        return path.read_bytes()
    except FileNotFoundError as error:
        raise OhdaError(f"{path} does not exist. Check the name.") from error
    except OSError as error:
        raise OhdaError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from error
