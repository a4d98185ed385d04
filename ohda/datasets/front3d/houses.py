"""A 3D-FRONT download: its houses, and the catalogue and meshes of the models that they place."""

import io
import json
from collections import Counter
from functools import partial
from pathlib import PurePosixPath

import numpy as np
from trimesh.exchange.obj import load_obj
from trimesh.geometry import triangulate_quads

from ohda.datasets.folder import DataFolder
from ohda.datasets.front3d.house import Room, parse_house
from ohda.datasets.front3d.mesh import Mesh
from ohda.runtime.errors import OhdaError

UNREADABLE_MODELS = {"7e101ef3-7722-4af8-90d5-7c562834fabd"}
"""Reported by BlenderProc to be broken in the release itself, so that no download would mend it."""
LARGEST_FURNITURE = 10.0  # metres
_CACHE_BYTES = 256 * 2**20


class Houses:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        paths = [PurePosixPath(name) for name in folder.files]
        self._info_files = [str(path) for path in paths if path.name == "model_info.json"]
        self._model_files = {path.parent.name: str(path) for path in paths if path.suffix == ".obj"}
        if not self._model_files:
            raise OhdaError(
                f"{folder.root} has no furniture: nothing matches 3D-FUTURE-model*/*/raw_model.obj. "
                "Unpack every part of 3D-FUTURE-model beside the folder 3D-FRONT."
            )
        if not self._info_files:
            raise OhdaError(
                f"{folder.root / '3D-FUTURE-model/model_info.json'} is missing. Copy it from 3D-FUTURE."
            )
        self.categories: dict[str, str] = {}
        for name in self._info_files:
            self.categories |= folder.parse(name, _categories, "3D-FUTURE's list of models")
        houses = (path for path in paths if path.parent.name == "3D-FRONT" and path.name != "model_info.json")
        self.items = [path.stem for path in houses]
        self.skipped: Counter[str] = Counter()
        self._cache: dict[str, Mesh] = {}  # the least recently used first

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_cache": {}}

    def check(self, item: str) -> list[str]:
        models = [self._model_files[model] for model in _placed(self.rooms(item))]
        return [_house_file(item), *self._info_files, *models]

    def rooms(self, house: str) -> list[Room]:
        parser = partial(parse_house, catalogue=self.categories)
        rooms = self._folder.parse(_house_file(house), parser, "a 3D-FRONT house")
        if missing := sorted(_placed(rooms) - self._model_files.keys()):
            raise OhdaError(
                f"{self._folder.root / _house_file(house)} places {len(missing)} of the models in "
                f"model_info.json that no 3D-FUTURE-model* folder holds, such as {missing[0]}/raw_model.obj. "
                f"Unpack every part of 3D-FUTURE-model into {self._folder.root}."
            )
        return rooms

    def model(self, model: str) -> Mesh:
        """In metres, in the model's own frame."""
        if model in self._cache:
            mesh = self._cache.pop(model)
        else:
            mesh = self._folder.parse(self._model_files[model], _model, "an OBJ mesh")
            held = sum(map(_size, [mesh, *self._cache.values()]))
            while held > _CACHE_BYTES and self._cache:
                held -= _size(self._cache.pop(next(iter(self._cache))))
        self._cache[model] = mesh
        return mesh


def _house_file(house: str) -> str:
    return f"3D-FRONT/{house}.json"


def _placed(rooms: list[Room]) -> set[str]:
    return {placement.model for room in rooms for placement in room.placements} - UNREADABLE_MODELS


def _categories(content: bytes) -> dict[str, str]:
    return {entry["model_id"]: str(entry["category"] or "") for entry in json.loads(content)}


def _model(content: bytes) -> Mesh:
    pieces = load_obj(io.BytesIO(content), skip_materials=True).get("geometry")
    if not pieces:
        raise ValueError("it has no faces")
    meshes = [Mesh(piece["vertices"], triangulate_quads(piece["faces"])) for piece in pieces.values()]
    vertices, faces = Mesh.checked(*Mesh.join(meshes))
    if np.ptp(vertices, axis=0).max() > LARGEST_FURNITURE:
        vertices = vertices / 100  # a few models are in centimetres
    return Mesh(vertices.astype(np.float32), faces.astype(np.int32))


def _size(mesh: Mesh) -> int:
    return mesh.vertices.nbytes + mesh.faces.nbytes
