"""Manifests: the small Git-tracked files that stand for raw data in the pipeline."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ohda.datasets.folder import Checksum
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import write_json

FORMAT_VERSION = 1
MANIFESTS = Path("data/manifests")
BUILT_IN = "built in"
"""The layout of a dataset that needs no data."""


@dataclass(frozen=True)
class Manifest:
    """Holds nothing about the machine, so the same data gives the same bytes everywhere."""

    layout: str | None  # None in the placeholder of an unregistered dataset
    files: dict[str, Checksum]
    unreadable: list[str] = field(default_factory=list)  # the items that were left out for it


def manifest_path(dataset: str) -> Path:
    return MANIFESTS / f"{dataset}.json"


def write_manifest(path: Path, manifest: Manifest) -> None:
    files = {name: checksum._asdict() for name, checksum in sorted(manifest.files.items())}
    document = {"format_version": FORMAT_VERSION, "layout": manifest.layout, "files": files}
    write_json(path, document | ({"unreadable": manifest.unreadable} if manifest.unreadable else {}))


def read_manifest(path: Path) -> Manifest:
    if not path.exists():
        return Manifest(None, {})
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] > FORMAT_VERSION:
            raise OhdaError(
                f"{path} has format version {document['format_version']}, and this ohda reads up to "
                f"{FORMAT_VERSION}. Update ohda."
            )
        files = {
            _inside(name): Checksum(int(entry["size"]), str(entry["sha256"]))
            for name, entry in document["files"].items()
        }
        unreadable = list(map(str, document.get("unreadable", [])))
        return Manifest(document["layout"] and str(document["layout"]), files, unreadable)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise OhdaError(
            f"{path} is not a valid manifest ({error}). "
            f"Restore it from Git, or run `ohda data add {path.stem} PATH` again."
        ) from error


def _inside(name: str) -> str:
    if name.startswith("/") or ".." in PurePosixPath(name).parts:
        raise ValueError(f"{name} leads outside the dataset's folder")
    return name
