"""Boxes as frames of thin bars, in the scan's own coordinates. Not every program draws lines."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from ohda.datasets.scan_files.results import SIGNATURE
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import box_records

Palette = Callable[[str], Sequence[int]]

_BAR = 0.02  # of the usual box's longest side
_MOST_POINTS = 300_000
_CUBE = np.array(list(product((0, 1), repeat=3)))
_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_FACES = np.concatenate([_QUADS[:, order] + 8 * bar for bar in range(12) for order in ([0, 1, 2], [0, 2, 3])])
_PLY_HEADER = """ply
format binary_little_endian 1.0
comment {}
element vertex {}
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
element face {}
property list uchar int vertex_indices
end_header
"""


def boxes_ply(boxes: Boxes, colour: Palette) -> bytes:
    """The boxes alone, to lay over the scan. trimesh would round survey coordinates to float32."""
    frames = _frames(boxes)
    vertices = np.zeros(frames.shape[:2], [("place", "<f8", 3), ("colour", "u1", 3)])
    vertices["place"] = frames
    vertices["colour"] = np.reshape([colour(label) for label in boxes.label], (-1, 1, 3))
    faces = np.zeros((len(boxes), len(_FACES)), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, _FACES + frames.shape[1] * np.arange(len(boxes))[:, None, None]
    return (
        _PLY_HEADER.format(SIGNATURE, vertices.size, faces.size).encode()
        + vertices.tobytes()
        + faces.tobytes()
    )


def boxes_glb(boxes: Boxes, points: np.ndarray, colour: Palette) -> bytes:
    """The scan, thinned, and a named object for each box."""
    import trimesh

    points = points[:: len(points) // _MOST_POINTS + 1]
    middle = np.median(points, axis=0)  # vertices are float32, and a node's place is not
    scene, shift = (
        trimesh.Scene(metadata={"contents": SIGNATURE}),
        trimesh.transformations.translation_matrix(middle),
    )
    parts = {"scan": trimesh.PointCloud(points - middle, colors=[160, 160, 160, 255])}
    for number, (frame, box) in enumerate(zip(_frames(boxes), box_records(boxes), strict=True), start=1):
        mesh = trimesh.Trimesh(frame - middle, _FACES, vertex_colors=colour(box["label"]), process=False)
        parts[f"{box['label']} {number} ({box['score']:.2f})"] = mesh
    for name, part in parts.items():
        scene.add_geometry(part, node_name=name, geom_name=name, transform=shift)
    return scene.export(file_type="glb")


def _frames(boxes: Boxes) -> np.ndarray:
    """(N, 96, 3): the corners of twelve bars that lie inside each box, along its edges."""
    if not len(boxes):
        return np.empty((0, 12 * len(_CUBE), 3))
    thickness = np.minimum(_BAR * np.median(boxes.size.max(axis=1)) / (boxes.size + 1e-12), 0.5)[:, None]
    bars = []
    for axis, ends in product(range(3), product((0, 1), repeat=2)):
        extent = np.where(np.arange(3) == axis, 1, thickness)
        bars.append(np.insert(ends, axis, 0) * (1 - extent) + _CUBE * extent)
    corners = boxes.corners()
    return corners[:, :1] + np.concatenate(bars, axis=1) @ (corners[:, [1, 3, 4]] - corners[:, :1])
