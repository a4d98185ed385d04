"""PLY: points, meshes and Gaussian splats."""

import io
import re
from typing import Any

import numpy as np

from ohda.datasets.scan_files.meshes import mesh_points
from ohda.datasets.scan_files.text import as_text, counted_rows
from ohda.runtime.errors import OhdaError

_MIN_OPACITY = -1.0  # a logit: fainter splats are haze, and lie on no surface
_SPLAT_PROPERTIES = {"opacity", "scale_0", "rot_0"}


def ply_points(content: bytes) -> np.ndarray:
    text, header = as_text(content), ""
    while not header.rstrip().endswith("end_header"):
        if not (line := text.readline(1000)) or len(header) > 100_000:
            raise ValueError("its header has no end")
        header += " ".join(line.split()) + "\n"
    elements = {
        name: (int(count), re.findall(r"^property .* (\S+)$", body, re.M))
        for name, count, body in re.findall(r"^element (\S+) (\d+)\n((?:(?!element ).*\n)*)", header, re.M)
    }
    count, names = elements["vertex"]
    if "packed_position" in names:
        raise OhdaError("it holds compressed splats. Export it again as an uncompressed PLY.")
    splats, is_mesh = set(names) >= _SPLAT_PROPERTIES, elements.get("face", (0,))[0] > 0

    if "\nformat ascii" in header:
        if not is_mesh and next(iter(elements)) == "vertex":  # ten times faster than trimesh, and far smaller
            rows = counted_rows(text, names, count, ("x", "y", "z", "opacity") if splats else ("x", "y", "z"))
            return rows[rows[:, 3] > _MIN_OPACITY, :3] if splats else rows
        # Text may hold more digits than the type that it declares.
        header = re.sub(r"^property float(32)? ([xyz])$", r"property double \2", header, flags=re.M)
        content = re.sub(r"\n\s*\n", "\n", header + text.read()).encode()
    loaded = _load(content)
    vertices = _vertices(loaded)
    if splats:
        return vertices[loaded["metadata"]["_ply_raw"]["vertex"]["data"]["opacity"].ravel() > _MIN_OPACITY]
    return mesh_points(vertices, _triangles(loaded["faces"])) if is_mesh else vertices


def ply_vertices(content: bytes) -> np.ndarray:
    """(N, 3) float64, in the file's order."""
    return _vertices(_load(content))


def _load(content: bytes) -> dict[str, Any]:
    from trimesh.exchange.ply import load_ply

    try:
        loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
    except ValueError as error:
        if b"element face" not in content[:2000]:
            raise
        raise ValueError(f"{error} A binary mesh must also be all triangles or all quads") from error
    # trimesh checks the length of binary files only. It gives the rows of a text file as a dict of columns.
    for name, element in loaded["metadata"]["_ply_raw"].items():
        if isinstance(columns := element.get("data"), dict):
            rows = min(map(len, columns.values()), default=0)
            if rows != element["length"]:
                raise ValueError(f"it has {rows:,} of its {element['length']:,} {name} rows")
    return loaded


def _vertices(loaded: dict[str, Any]) -> np.ndarray:
    return np.asarray(loaded.get("vertices", ()), np.float64).reshape(-1, 3)


def _triangles(faces: np.ndarray) -> np.ndarray:
    from trimesh.geometry import triangulate_quads

    return np.asarray(triangulate_quads(faces), np.int64).reshape(-1, 3)
