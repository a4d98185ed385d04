"""Named sets of overrides, one YAML file each. A file's first line says what it is for, and its
`extends` names a preset to apply first.

demo.yaml holds the shipped value of each key that another preset changes. It is applied before any other,
so presets never mix, and keys that no preset touches stay as the user set them. So do the datasets,
unless the preset names its own or has other boxes than the target.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ohda.params.load import check_params, read_yaml
from ohda.params.schema import Params
from ohda.params.target import BOXES_OF_DATASET
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing

_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"), key=lambda p: p.stem)}


def preset_summaries() -> dict[str, str]:
    return {
        name: path.read_text("utf-8").partition("\n")[0].removeprefix("# ") for name, path in _FILES.items()
    }


def apply_preset(name: str, path: Path) -> Params:
    """Rewrite the params file at `path`, keeping its comments."""
    if name not in _FILES:
        raise OhdaError(f"There is no preset {name!r}. Choose from: {', '.join(_FILES)}.")
    yaml = YAML()
    yaml.width = 4096  # leave long lines whole
    params = read_yaml(path, yaml)
    defaults = read_yaml(_FILES["demo"], yaml)
    layers = _layers(name, yaml)
    boxes = next(layer["boxes"] for layer in [*reversed(layers), defaults] if "boxes" in layer)
    del defaults["source"]["dataset"]
    if BOXES_OF_DATASET.get(_chosen_target(params), boxes) == boxes:
        del defaults["target"]["dataset"]
    for layer in (defaults, *layers):
        _override(params, layer)
    with replacing(path) as partial:
        yaml.dump(params, partial)
        return check_params(read_yaml(partial, YAML(typ="safe")), path)


def _layers(name: str, yaml: YAML) -> list[Any]:
    overrides = read_yaml(_FILES[name], yaml)
    base = overrides.pop("extends", None)
    return [*(_layers(base, yaml) if base else []), overrides]


def _chosen_target(params: Any) -> str:
    match params:
        case {"target": {"dataset": str(dataset)}}:
            return dataset
    return ""


def _override(section: Any, overrides: Mapping[str, Any]) -> None:
    if not isinstance(section, dict):
        return  # the check that follows names the broken section
    for key, value in overrides.items():
        if isinstance(value, Mapping):
            _override(section.get(key), value)
        elif isinstance(value, list) and isinstance(section.get(key), list):
            section[key][:] = list(value)  # in place, so that a list which DVC has rewritten keeps its layout
        else:
            section[key] = value
