"""A folder of `<group>/<mesh file>` and of `.sh3f` libraries."""

import re
from collections import Counter
from functools import partial
from pathlib import PurePosixPath

from ohda.datasets.folder import DataFolder
from ohda.datasets.furniture.libraries import read_library
from ohda.datasets.furniture.meshes import FORMATS, Model, read_mesh, simplified
from ohda.datasets.generator.stock import GROUPS
from ohda.runtime.errors import OhdaError
from ohda.runtime.parallel import parallel_map

LIBRARY_FILES = "[!.]*.[sS][hH]3[fF]"
MESH_FILES = "[!.]*/[!.]*.[pPoOgG][lLbB][yYjJbB]"


class Collection:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self.items: list[str] = []
        self.skipped: Counter[str] = Counter()
        for path in map(PurePosixPath, folder.files):
            if _suffix(path) == "sh3f" or (_suffix(path) in FORMATS and _group(path) in GROUPS):
                self.items.append(str(path))
            elif _suffix(path) in FORMATS:
                self.skipped[f"meshes in {path.parent}/, which is not a group that rooms draw from"] += 1
        if not self.items:
            raise OhdaError(
                f"{folder.root} holds no furniture. Put .sh3f libraries in it, or PLY, OBJ or GLB files in"
                f" subfolders with these names: {', '.join(sorted(GROUPS))}."
            )

    def check(self, item: str) -> list[str]:
        if not self.read(item)[0] and len(self.items) == 1:
            raise OhdaError(
                f"{self._folder.root / item} has no furniture under CC0 or CC-BY. Add other files."
            )
        return [item]

    def read(self, item: str) -> tuple[list[Model], Counter[str]]:
        """A file's models, and how many were left out, by reason."""
        path = PurePosixPath(item)
        if _suffix(path) == "sh3f":
            return self._folder.parse(item, read_library, "a Sweet Home 3D library")
        mesh = self._folder.parse(item, partial(read_mesh, suffix=_suffix(path)), "a mesh of a solid object")
        return [Model(_group(path), simplified(mesh))], Counter()

    def models(self) -> tuple[list[Model], Counter[str]]:
        readings = list(parallel_map(self.read, self.items, "Reading furniture", "files"))
        skipped = sum((left_out for _, left_out in readings), Counter[str]())
        return [model for models, _ in readings for model in models], skipped


def _suffix(path: PurePosixPath) -> str:
    return path.suffix[1:].lower()


def _group(path: PurePosixPath) -> str:
    """`Corner_Sofas` is `corner sofa`."""
    name = re.sub(r"[-_]", " ", path.parent.name.lower()).replace("shelves", "shelf")
    return name.removesuffix("s").replace("night stand", "nightstand")
