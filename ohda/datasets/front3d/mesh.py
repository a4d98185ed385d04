"""Bare triangle meshes, and the measurements that rooms take of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from trimesh.triangles import closest_point

_FARTHEST = 1e12  # in any unit; areas of larger things overflow float32


class Mesh(NamedTuple):
    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)

    @classmethod
    def checked(cls, vertices: np.ndarray, faces: np.ndarray) -> Self:
        """Raises ValueError unless these make triangles. Vertices that no face uses are dropped."""
        vertices = vertices.reshape(-1, 3)
        used, renumbered = np.unique(faces, return_inverse=True)
        if not len(used) or used[0] < 0 or used[-1] >= len(vertices):
            raise ValueError("it has no faces, or faces without vertices")
        if not (np.abs(vertices[used]) < _FARTHEST).all():
            raise ValueError("a vertex is not finite, or impossibly far")
        return cls(vertices[used], renumbered.reshape(-1, 3))

    @classmethod
    def join(cls, meshes: Sequence["Mesh"]) -> Self:
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
        return cls(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))

    def box(self, yaw: float) -> np.ndarray:
        """The tightest box with this yaw, as a row of Boxes."""
        axes = _axes(yaw)
        local = self.vertices @ axes.T
        low, high = local.min(axis=0), local.max(axis=0)
        return np.array([*(low + high) / 2 @ axes, *(high - low), yaw])

    def plan(self) -> np.ndarray:
        """(T, 3, 3): the triangles flattened to z = 0, without those that then have no area."""
        triangles = self.vertices[self.faces] * [1, 1, 0]
        edges = triangles[:, 1:] - triangles[:, :1]
        return triangles[np.abs(np.cross(edges[:, 0], edges[:, 1])[:, 2]) > 1e-8]


def distance_in_plan(points: np.ndarray, plan: np.ndarray) -> np.ndarray:
    """How far each of (N, 3) points is from the area of `plan`, seen from above. 0 inside it."""
    flat = points * [1, 1, 0]
    distance = np.full(len(flat), np.inf)
    for triangle in plan if len(flat) else ():
        nearest = closest_point(np.tile(triangle, (len(flat), 1, 1)), flat)
        distance = np.minimum(distance, np.linalg.norm(nearest - flat, axis=1))
    return distance


def in_box(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    return (np.abs((points - box[:3]) @ _axes(box[6]).T) <= box[3:6] / 2).all(axis=1)


def _axes(yaw: float) -> np.ndarray:
    return np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
