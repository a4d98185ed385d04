"""dvc.yaml against the code: a dependency left out would let a stale result pass for a fresh one."""

import ast
import importlib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[2]
STAGES = {
    name: stage.get("do", stage) for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
LAYERS = [
    "shipped", "runtime", "params", "kernels", "geometry", "augmentation", "datasets", "shards",
    "detector", "training", "adaptation", "evaluation", "report", "tables", "cli",
]  # fmt: skip
# It imports every section in order to check them all, and decides no result.
VALIDATION = "ohda/params/load.py"


def imported_names(file):
    for node in ast.walk(ast.parse((ROOT / file).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def code_used_by(file):
    found, waiting = set(), [file]
    while waiting:
        if (file := waiting.pop()) not in found and file != VALIDATION and (ROOT / file).is_file():
            found.add(file)
            waiting += [name.replace(".", "/") + ".py" for name in imported_names(file)]
    return found


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_declares_exactly_the_code_that_it_imports(name):
    used = code_used_by(f"stages/{name}.py")
    declared = [dep for dep in STAGES[name]["deps"] if not dep.startswith("data/")]
    assert [file for file in used if not any(Path(file).is_relative_to(dep) for dep in declared)] == []
    assert [dep for dep in declared if not any(Path(file).is_relative_to(dep) for file in used)] == []


@pytest.mark.parametrize("name", [name for name in STAGES if name != "report"])
def test_a_stage_receives_exactly_the_params_that_it_declares(name):
    assert list(importlib.import_module(f"stages.{name}").PARAMS) == STAGES[name]["params"]


def test_adapt_sees_target_labels_only_through_select_labels():
    assert not [dep for dep in STAGES["adapt"]["deps"] if "target_labels" in dep]
    assert "stages.paths.TARGET_LABELS" not in set(imported_names("stages/adapt.py"))


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_those_above_it(layer):
    names = {name for file in (ROOT / "ohda" / layer).rglob("*.py") for name in imported_names(file)}
    forbidden = {f"ohda.{lower}" for lower in LAYERS[LAYERS.index(layer) + 1 :]} | {
        "stages",
        "dvc",
        "dvclive",
    }
    if layer != "datasets":
        forbidden |= {"trimesh"}
    if layer != "runtime":
        forbidden |= {"open3d"}  # it is reached through ohda.runtime.lazy_open3d
    if layer in LAYERS[LAYERS.index("shards") : LAYERS.index("report")]:
        assert "ohda.runtime.lazy_open3d" not in names
    assert not [name for name in names if {name.split(".")[0], ".".join(name.split(".")[:2])} & forbidden]
