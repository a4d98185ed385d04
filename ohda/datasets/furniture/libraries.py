"""Sweet Home 3D's furniture libraries: zip files of OBJ models, with a catalogue of Java properties."""

import io
import re
import zipfile
from collections import Counter, defaultdict

import numpy as np

from ohda.datasets.front3d.mesh import Mesh
from ohda.datasets.furniture.meshes import Credit, Model, read_mesh, simplified
from ohda.datasets.furniture.names import group_of

_CATALOGUE = "PluginFurnitureCatalog.properties"
_LARGEST_MODEL = 2**28  # bytes, unpacked
_FREE = re.compile(r"public domain|\bcc[- ]?0\b|\bcc[- ]by\b|creative commons.*attribution", re.I)
_RESTRICTED = re.compile(r"non[- ]?commercial|share[- ]?alike|no[- ]?deriv|\b(nc|sa|nd)\b", re.I)


def read_library(content: bytes) -> tuple[list[Model], Counter[str]]:
    """The usable models, in metres, and how many were left out, by reason."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    entries = _entries(_unpacked(archive, _CATALOGUE))
    library = entries.pop("", {})
    models, skipped = [], Counter[str]()
    for entry in entries.values():
        licence = entry.get("license") or library.get("license", "")
        if not _FREE.search(licence) or _RESTRICTED.search(licence):
            skipped["models whose licence is neither CC0 nor CC-BY"] += 1
        elif (group := group_of(entry["name"])) is None:
            skipped["models of things that rooms have no place for"] += 1
        elif not entry["model"].lower().endswith(".obj"):
            skipped["models that are not OBJ files"] += 1
        else:
            mesh = read_mesh(_unpacked(archive, entry["model"].lstrip("/")), "obj")
            credit = Credit(entry.get("creator") or library.get("provider", ""), licence)
            models.append(Model(group, simplified(_as_catalogued(mesh, entry)), credit))
    return models, skipped


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _LARGEST_MODEL:
        raise ValueError(f"{name} unpacks to over {_LARGEST_MODEL >> 20} MiB")
    return archive.read(name)


def _entries(catalogue: bytes) -> dict[str, dict[str, str]]:
    """`key#number=value` lines by number. The library's own keys have none."""
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for key, number, value in re.findall(rb"^(\w+)(?:#(\d+))?[ \t]*=(.*)", catalogue, re.M):
        entries[number.decode()][key.decode()] = " ".join(value.decode("unicode_escape").split())
    return entries


def _as_catalogued(mesh: Mesh, entry: dict[str, str]) -> Mesh:
    """A file has any units and axes. The catalogue turns it, then gives its size in centimetres."""
    rotation = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(3, 3)
    vertices = mesh.vertices @ rotation.T
    size = np.array([entry["width"], entry["height"], entry["depth"]], float) / 100
    if not (size > 0).all():
        raise ValueError(f"the size of {entry['name']} is not positive")
    return Mesh((vertices - vertices.min(axis=0)) / np.ptp(vertices, axis=0) * size, mesh.faces)
