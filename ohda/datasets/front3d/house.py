"""One house file: its rooms, their fixed meshes, and where they place furniture."""

import json
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ohda.datasets.front3d.mesh import Mesh

_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Pose:
    """From a model's own frame (+Y up, front +Z) to the house's, with +Z up."""

    linear: np.ndarray  # (3, 3): scale, then rotation
    offset: np.ndarray  # (3,)

    def place(self, mesh: Mesh) -> Mesh:
        return Mesh(mesh.vertices @ self.linear.T + self.offset, mesh.faces)

    @property
    def facing(self) -> float:
        x, y, _ = self.linear[:, 2]
        return float(np.arctan2(y, x))


@dataclass(frozen=True)
class Part:
    """A fixed mesh, in the house's frame."""

    type: str
    group: str  # shared by the parts of one door or window
    mesh: Mesh


@dataclass(frozen=True)
class Placement:
    model: str
    pose: Pose | None  # None if the file's numbers make no sense


@dataclass
class Room:
    id: str
    parts: list[Part] = field(default_factory=list)
    placements: list[Placement] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def meshes(self, type: str) -> list[Mesh]:
        return [part.mesh for part in self.parts if part.type == type]


def parse_house(content: bytes, catalogue: Container[str]) -> list[Room]:
    """`catalogue` has the ids of 3D-FUTURE's models. Houses also place others, which were never released."""
    house = json.loads(content)
    models = {entry["uid"]: entry.get("jid") for entry in house["furniture"]}
    meshes = {entry["uid"]: entry for entry in house["mesh"]}
    rooms = []
    for entry in house["scene"]["room"]:
        room = Room(str(entry["instanceid"]))
        for child in entry["children"]:
            ref = child.get("ref")
            if ref in meshes:
                if part := _part(meshes[ref], _pose(child)):
                    room.parts.append(part)
                else:
                    room.skipped["meshes that are empty or malformed"] += 1
            elif ref not in models:
                room.skipped["references to nothing in their house"] += 1
            elif (model := models[ref]) in catalogue:
                room.placements.append(Placement(model, _pose(child)))
            else:
                room.skipped["objects whose model is not in model_info.json"] += 1
        rooms.append(room)
    return rooms


def _pose(child: dict[str, Any]) -> Pose | None:
    try:
        position, rotation, scale = (np.array(child[key], np.float64) for key in ("pos", "rot", "scale"))
        linear = _TO_Z_UP @ Rotation.from_quat(rotation).as_matrix() * scale.reshape(3)
        pose = Pose(linear, _TO_Z_UP @ position)
    except (KeyError, TypeError, ValueError):
        return None
    return pose if np.isfinite(linear).all() and np.isfinite(position).all() else None


def _part(entry: dict[str, Any], pose: Pose | None) -> Part | None:
    try:
        # The conversions also read numbers that are written as strings.
        mesh = Mesh.checked(np.array(entry["xyz"], np.float64), np.array(entry["faces"], np.int64))
    except (KeyError, TypeError, ValueError):
        return None
    group = entry.get("constructid") or str(entry["uid"]).partition("/")[0]
    return Part(str(entry.get("type")), str(group), pose.place(mesh)) if pose else None
