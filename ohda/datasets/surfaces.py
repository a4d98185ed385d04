"""Points spread over a triangle mesh, uniformly by area."""

import numba
import numpy as np


def sample_surface(
    vertices: np.ndarray, faces: np.ndarray, density: float, rng: np.random.Generator
) -> np.ndarray:
    """(n, 3) float32 points, `density` of them per square metre. Faces that are not finite get none."""
    return sample_faces(vertices, faces, density, rng)[0]


def sample_faces(
    vertices: np.ndarray, faces: np.ndarray, density: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """As `sample_surface`, and how many of the points each face got. Points come in the order of faces."""
    # Plain, writeable arrays of one type, so that numba compiles one version.
    vertices = np.require(np.asarray(vertices), np.float64, ["C", "W"]).reshape(-1, 3)
    faces = np.require(np.asarray(faces), np.int64, ["C", "W"]).reshape(-1, 3)
    if len(faces) and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise ValueError(f"a face refers to a vertex that is not among the {len(vertices)} given")
    areas = np.empty(len(faces))
    _measure(vertices, faces, areas)
    # Evenly spaced marks along the summed areas: no search, and no face is off its share by a whole point.
    marks = (np.cumsum(areas) * density + rng.random()).astype(np.int64)
    counts = np.diff(marks, prepend=0)
    weights = rng.random((int(counts.sum()), 2), dtype=np.float32)
    points = np.empty((len(weights), 3), np.float32)
    _scatter(vertices, faces, counts, weights, points)
    return points, counts


@numba.njit(cache=True)
def _measure(vertices: np.ndarray, faces: np.ndarray, areas: np.ndarray) -> None:
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        squared = 0.0
        for i, j in ((0, 1), (1, 2), (2, 0)):
            cross = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            cross -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            squared += cross * cross
        areas[face] = np.sqrt(squared) / 2 if squared < np.inf else 0.0


@numba.njit(cache=True)
def _scatter(
    vertices: np.ndarray, faces: np.ndarray, counts: np.ndarray, weights: np.ndarray, points: np.ndarray
) -> None:
    row = 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for _ in range(counts[face]):
            # Two sorted uniform numbers cut [0, 1] into three weights that are uniform on a triangle.
            low, high = min(weights[row, 0], weights[row, 1]), max(weights[row, 0], weights[row, 1])
            for axis in range(3):
                origin = vertices[a, axis]
                points[row, axis] = (
                    origin + low * (vertices[b, axis] - origin) + (1 - high) * (vertices[c, axis] - origin)
                )
            row += 1
