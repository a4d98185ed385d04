"""Reading params.yaml, and saying which key is wrong."""

import difflib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from ohda.params.schema import Params
from ohda.runtime.errors import OhdaError

PROJECT_PARAMS = Path("params.yaml")
PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED_PROJECT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent
"""The rest of the project: inside the package in a wheel, and beside it in a clone."""
SHIPPED_PARAMS = SHIPPED_PROJECT / "params.yaml"


def load_params(path: Path = PROJECT_PARAMS) -> Params:
    return check_params(read_yaml(path, YAML(typ="safe")), path)


def project_or_shipped_params() -> Params:
    """For commands that also work outside a project, even beside another project's params.yaml."""
    return load_params(PROJECT_PARAMS if Path("stages/prepare_target.py").exists() else SHIPPED_PARAMS)


def read_yaml(path: Path, yaml: YAML) -> Any:
    # ruamel reads YAML 1.2, as DVC does. PyYAML would take 1e-05 for a string.
    try:
        return yaml.load(path)
    except FileNotFoundError as error:
        raise OhdaError(f"{path} is not in {Path.cwd()}. Run this from the project's root.") from error
    except YAMLError as error:
        raise OhdaError(f"{path} is not valid YAML. Mend it here:\n{error}") from error


def check_params(content: object, path: Path) -> Params:
    try:
        return Params.model_validate(content)
    except ValidationError as error:
        raise OhdaError(f"{path}: " + f"\n       {path}: ".join(_complaints(error.errors()))) from error


def _complaints(errors: list[ErrorDetails]) -> list[str]:
    missing = [error["loc"] for error in errors if error["type"] == "missing"]
    complaints = []
    for error in errors:
        place = error["loc"]
        if error["type"] == "extra_forbidden":
            known = _known_keys(place[:-1])
            meant = difflib.get_close_matches(str(place[-1]), known, n=1)
            # A misspelt key is one mistake, though it leaves the right key missing too.
            missing = [other for other in missing if other != (*place[:-1], *meant)]
            remedy = f"Did you mean {_key((*place[:-1], *meant))}?" if meant else "Remove it."
            complaints.append(f"{_key(place)} is not a known key. {remedy}")
        elif error["type"] == "value_error":
            rule = str(error["ctx"]["error"])
            is_section = isinstance(error["input"], dict)
            complaints.append(
                f"{rule}." if is_section else f"{_key(place)} is {error['input']!r}, but {rule}."
            )
        elif error["type"] == "model_type":
            complaints.append(f"{_key(place) or 'the file'} should hold keys, as in the shipped params.yaml.")
        elif error["type"] != "missing":
            rule = error["msg"].partition(" ")[2]
            complaints.append(f"{_key(place)} is {error['input']!r}, but {rule}.")
    return complaints + [
        f"{_key(place)} is missing. Copy it from the shipped params.yaml." for place in missing
    ]


def _known_keys(place: tuple[int | str, ...]) -> list[str]:
    section: Any = Params
    for name in place:
        section = section.model_fields[name].annotation
    return list(section.model_fields)


def _key(place: tuple[int | str, ...]) -> str:
    return ".".join(str(part) for part in place if part != "[key]")
