"""Reading one scan from a file."""

import io
import os
from pathlib import Path

import numpy as np
from trimesh.exchange.ply import load_ply

from ohda.datasets.decoding import decoding, refuse_empty
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say

MAX_BYTES = 4 * 2**30
"""Over 100 million points with colours and normals, as binary PLY. A room needs under a million."""


def read_scan(path: str | os.PathLike[str]) -> np.ndarray:
    """The (N, 3) float64 points or mesh vertices of a PLY file, in the file's own coordinates."""
    path = Path(path)
    if not path.is_file():
        raise OhdaError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Name a PLY file.")
    if path.suffix.lower() != ".ply":
        raise OhdaError(f"{path} is not a .ply file, the one scan format that ohda reads. Export it as PLY.")
    if path.stat().st_size > MAX_BYTES:
        raise OhdaError(
            f"{path} is over the limit of {MAX_BYTES // 2**30} GiB. Thin it, or split it by room."
        )
    content = path.read_bytes()
    refuse_empty(path, content)
    # trimesh cannot read a binary mesh that mixes triangles and quads.
    with decoding(path, "a PLY file of points, of triangles only or of quads only"):
        points = ply_vertices(content)
    finite = finite_rows(points, path)
    if not finite.all():
        say(f"{path}: dropped {np.count_nonzero(~finite):,} of {len(points):,} points that are not finite.")
    return points[finite]


def ply_vertices(content: bytes) -> np.ndarray:
    """(N, 3) float64, in the file's order."""
    loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
    # trimesh checks the length of binary files only. It gives the rows of a text file as a dict of columns.
    for name, element in loaded["metadata"]["_ply_raw"].items():
        if isinstance(columns := element.get("data"), dict):
            rows = min(map(len, columns.values()), default=0)
            if rows != element["length"]:
                raise ValueError(f"it has {rows:,} of its {element['length']:,} {name} rows")
    return np.asarray(loaded.get("vertices", ()), np.float64).reshape(-1, 3)


def finite_rows(points: np.ndarray, path: Path) -> np.ndarray:
    """A mask of the usable points, of which there must be some."""
    finite = np.all(np.isfinite(points), axis=1)
    if not finite.any():
        raise OhdaError(f"{path} holds no {'finite ' if len(points) else ''}points. Export or copy it again.")
    return finite
