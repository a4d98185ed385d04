"""A mesh file to a light mesh in the generator's frame."""

import io
from typing import NamedTuple

import numpy as np
import trimesh

from ohda.datasets.front3d.mesh import Mesh

FORMATS = ("ply", "obj", "glb")
MOST_FACES = 5000
_FINEST_CELL = 1 / 200  # of the longest side


class Credit(NamedTuple):
    creator: str
    licence: str


class Model(NamedTuple):
    group: str
    mesh: Mesh  # +Y up and facing +Z, as in the files
    credit: Credit | None = None


def read_mesh(content: bytes, suffix: str) -> Mesh:
    scene = trimesh.load_scene(io.BytesIO(content), suffix, process=False, skip_materials=True)
    parts = [
        Mesh(trimesh.transform_points(part.vertices, transform), np.asarray(part.faces))
        for transform, name in (scene.graph[node] for node in scene.graph.nodes_geometry)
        if isinstance(part := scene.geometry[name], trimesh.Trimesh)
    ]
    if not parts:
        raise ValueError("it has no faces")
    mesh = Mesh.checked(*Mesh.join(parts))
    if not np.ptp(mesh.vertices, axis=0).all():
        raise ValueError("it is flat")
    return mesh


def simplified(mesh: Mesh) -> Mesh:
    """Merges the vertices in ever larger cells. A scan shows no finer detail, and rooms are made faster."""
    light, cell = mesh, _FINEST_CELL * np.ptp(mesh.vertices, axis=0).max()
    while len(light.faces) > MOST_FACES:
        x, y, z = ((mesh.vertices - mesh.vertices.min(axis=0)) // cell).astype(np.int64).T
        _, merged, counts = np.unique(x << 40 | y << 20 | z, return_inverse=True, return_counts=True)
        vertices = np.column_stack([np.bincount(merged, values) / counts for values in mesh.vertices.T])
        faces = np.sort(merged[mesh.faces], axis=1)
        a, b, c = faces.T
        faces = faces[(a < b) & (b < c)]
        _, first = np.unique(faces @ [1 << 42, 1 << 21, 1], return_index=True)
        light, cell = Mesh(vertices, faces[first]), cell * 1.25
    return Mesh.checked(*light)
