"""From a plan to a scene. All parts of a room are instanced in one step and sampled in one call."""

import numpy as np

from ohda.datasets.generator.piece import Piece, Placed, Pose
from ohda.datasets.generator.plan import Plan, Wall
from ohda.datasets.generator.shapes import FRONT, TOP
from ohda.datasets.surfaces import sample_faces
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, Scene

# How far the warp moves a point along each axis, as a share of its part's softness.
_WARP_REACH = np.array([0.5, 0.5, 1], np.float32)
_WARP_WAVENUMBERS = (6, 15)  # per metre: swells of a metre, and creases of 40 cm


def assemble(id: str, plan: Plan, density: float, rng: np.random.Generator) -> Scene:
    structure = [_wall(wall, plan.height) for wall in plan.walls] + plan.structure
    everything = [*plan.placed, *structure, _floor(plan)]
    instances = np.array([*range(len(plan.placed)), *[BACKGROUND] * len(structure), FLOOR], np.int16)
    points, owners, rows = sample_pieces(everything, density, rng)
    labels = [piece.label for piece, _ in plan.placed]
    return Scene(id, points, Boxes.of(rows[: len(labels)], labels), instances[owners])


def sample_pieces(
    everything: list[Placed], density: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, 3) points, the index of the piece that each lies on, and a (7,) box for each piece."""
    poses = np.array([pose for _, pose in everything])
    shapes = [shape for piece, _ in everything for shape in piece.shapes]
    parts = np.concatenate([piece.parts for piece, _ in everything]).reshape(-1, 9)
    part_counts = [len(piece.shapes) for piece, _ in everything]
    vertex_counts = np.array([len(shape.vertices) for shape in shapes])
    face_counts = np.array([len(shape.faces) for shape in shapes])

    faces = np.concatenate([shape.faces for shape in shapes])
    faces += np.repeat(_starts(vertex_counts), face_counts)[:, None]
    local = _stretch(np.concatenate([shape.vertices for shape in shapes]).T, parts, vertex_counts)
    piece_vertex_counts = np.add.reduceat(vertex_counts, _starts(part_counts))
    vertices = _to_room(local, poses, piece_vertex_counts)

    points, point_counts = sample_faces(vertices.T, faces, density, rng)
    point_counts = np.add.reduceat(point_counts, _starts(face_counts))
    softness = parts[:, 8]
    _warp(points, np.repeat(softness.astype(np.float32), point_counts), rng)
    owners = np.repeat(np.repeat(np.arange(len(everything)), part_counts), point_counts)
    return points, owners, _enclose(local, np.repeat(softness, vertex_counts), poses, piece_vertex_counts)


def _wall(wall: Wall, height: float) -> Placed:
    piece = Piece(0, wall.length, height)
    done = 0.0
    for along, (sill, lintel) in sorted(wall.holes):
        piece.add(FRONT, (0, 0), (done, along[0]), (0, height))
        piece.add(FRONT, (0, 0), along, (0, sill))
        piece.add(FRONT, (0, 0), along, (lintel, height))
        done = along[1]
    piece.add(FRONT, (0, 0), (done, wall.length), (0, height))
    return Placed(piece, wall.start)


def _floor(plan: Plan) -> Placed:
    piece = Piece(plan.length, plan.breadth, 0)
    for x, y in plan.floors:
        piece.add(TOP, x, y, (0, 0))
    return Placed(piece, Pose(0, 0, 0, 0))


def _starts(counts: np.ndarray | list[int]) -> np.ndarray:
    return np.cumsum(counts) - counts


def _turn(
    x: np.ndarray, y: np.ndarray, angles: np.ndarray, counts: np.ndarray | int
) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.repeat(np.cos(angles), counts), np.repeat(np.sin(angles), counts)
    return cos * x - sin * y, sin * x + cos * y


def _stretch(unit: np.ndarray, parts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(3, V) vertices of shapes, `counts` of them to each part, in the frames of their pieces."""
    start, end, lean, turn = parts[:, 0:6:2].T, parts[:, 1:6:2].T, parts[:, 6], parts[:, 7]
    share = np.add(unit, 0.5, order="C")
    x, y, z = np.repeat(start, counts, axis=1) + share * np.repeat(end - start, counts, axis=1)
    return np.stack([*_turn(x - share[2] * np.repeat(lean, counts), y, turn, counts), z])


def _to_room(local: np.ndarray, poses: np.ndarray, counts: np.ndarray | int) -> np.ndarray:
    x, y, z = local
    return np.stack([*_turn(x, y, poses[:, 3], counts), z]) + np.repeat(poses[:, :3].T, counts, axis=1)


def _warp(points: np.ndarray, softness: np.ndarray, rng: np.random.Generator) -> None:
    """Move the points of soft parts, in place, by a sum of plane waves."""
    soft = np.flatnonzero(softness)
    moved = points.take(soft, axis=0)
    waves = np.zeros_like(moved)
    for wavenumber in _WARP_WAVENUMBERS:
        directions = rng.normal(0, wavenumber / np.sqrt(3), (3, 3)).astype(np.float32)
        waves += np.sin(moved @ directions + rng.uniform(0, 2 * np.pi, 3).astype(np.float32))
    moved += waves * (softness[soft, None] / len(_WARP_WAVENUMBERS)) * _WARP_REACH
    np.maximum(moved[:, 2], 0, out=moved[:, 2])
    points[soft] = moved


def _enclose(local: np.ndarray, softness: np.ndarray, poses: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(N, 7) boxes around each piece's vertices and as far as the warp can take them."""
    sideways = np.hypot(*_WARP_REACH[:2])
    margin = np.array([[sideways], [sideways], [_WARP_REACH[2]]]) * softness
    low = np.minimum.reduceat(local - margin, _starts(counts), axis=1)
    high = np.maximum.reduceat(local + margin, _starts(counts), axis=1)
    # What stands on the floor reaches down to it, even where its feet are not modelled.
    low[2] = np.where(poses[:, 2] == 0, 0, np.maximum(low[2], -poses[:, 2]))
    yaw = (poses[:, 3] + np.pi) % (2 * np.pi) - np.pi
    return np.vstack([_to_room((low + high) / 2, poses, 1), high - low, yaw]).T.copy()
