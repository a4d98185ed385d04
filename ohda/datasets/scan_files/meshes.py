"""OBJ and glTF scenes, and turning any mesh into points."""

import io
import json
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np

from ohda.datasets.scan_files.text import as_text
from ohda.datasets.surfaces import sample_surface
from ohda.runtime.errors import OhdaError
from ohda.runtime.seeds import random_stream

_SAMPLES_OVER_HEIGHT = 80  # so about 3 cm apart in a room, whatever its unit
_SAMPLE_BITS = (18, 23)  # a quarter of a million points to 8 million
# trimesh returns the placeholders of these, or integers that still need scaling.
_COMPRESSIONS = {"draco": "Draco", "meshopt": "meshopt", "quantization": "quantization"}


def mesh_points(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Points spread over the triangles by area. The vertices themselves, if most belong to no triangle."""
    if len(faces) and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise ValueError(f"a face refers to a vertex that is not among the {len(vertices):,} given")
    finite = np.isfinite(vertices).all(axis=1)
    if np.count_nonzero(np.bincount(faces.ravel())) <= len(vertices) / 2 or finite.sum() < 3:
        return vertices
    middle = np.median(vertices[finite], axis=0)  # samples are float32, too coarse for survey coordinates
    vertices = vertices - middle
    sides = vertices[faces[:, 1:]] - vertices[faces[:, :1]]
    area = np.nansum(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)) / 2
    if not 0 < area < np.inf:
        return vertices + middle
    thinnest = np.linalg.eigh(np.cov(vertices[finite].T))[1][:, 0]
    spacing = np.ptp(np.percentile(vertices[finite] @ thinnest, [1, 99])) / _SAMPLES_OVER_HEIGHT
    # A power of two, so that a turned or rescaled copy gets the same points.
    count = 2 ** np.clip(np.round(np.log2(area / spacing**2)) if spacing else 0, *_SAMPLE_BITS)
    return sample_surface(vertices, faces, count / area, random_stream("mesh")) + middle


def obj_points(content: bytes) -> np.ndarray:
    return _scene_points(as_text(content).read().encode(), "obj")


def gltf_points(content: bytes, beside: Callable[[str], bytes]) -> np.ndarray:
    binary = content.startswith(b"glTF")
    if binary and (length := int.from_bytes(content[8:12], "little")) > len(content):
        raise ValueError(f"it has {len(content):,} of its {length:,} bytes")
    document = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")] if binary else content)
    extensions = " ".join(document.get("extensionsRequired", []) + document.get("extensionsUsed", []))
    for mark, name in _COMPRESSIONS.items():
        if mark in extensions:
            raise OhdaError(f"its meshes are compressed with {name}. Export it again without compression.")
    buffers = {}
    for buffer in document.get("buffers", []):
        if not (uri := buffer.get("uri", "data:")).startswith("data:"):
            file = PurePosixPath(unquote(uri))
            if file.is_absolute() or ".." in file.parts or ":" in uri:
                raise OhdaError(f"its data is in {uri!r}, outside its folder. Export it as one GLB file.")
            buffers[uri] = beside(str(file))
    if binary:
        return _scene_points(content, "glb", resolver=buffers)
    return _scene_points(json.dumps(document).encode(), "gltf", resolver=buffers)


def _scene_points(content: bytes, kind: str, **options: Any) -> np.ndarray:
    """Of every mesh and point cloud, where the scene's nodes place it."""
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(content), kind, process=False, skip_materials=True, **options)
    clouds, vertices, faces, start = [np.empty((0, 3))], [], [], 0
    for transform, name in map(scene.graph.get, sorted(scene.graph.nodes_geometry, key=str)):
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh):
            vertices.append(trimesh.transform_points(part.vertices, transform))
            faces.append(np.asarray(part.faces).reshape(-1, 3) + start)
            start += len(part.vertices)
        elif isinstance(part, trimesh.PointCloud):
            clouds.append(trimesh.transform_points(part.vertices, transform))
    if vertices:
        clouds.append(mesh_points(np.concatenate(vertices), np.concatenate(faces)))
    return np.concatenate(clouds)
