"""The examples of docs/extending.md."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import torch

from ohda.adaptation.adaptation import Adaptation
from ohda.adaptation.settings import Settings
from ohda.datasets import layouts, registry
from ohda.runtime.errors import OhdaError
from ohda.shards.jobs import shard_jobs
from ohda.shards.parquet import Labelling, open_shards
from ohda.training.loop import train
from stages.prepare_target import write_scans

PAGE = Path(__file__).resolve().parents[2] / "docs/extending.md"
BLOCKS = re.findall(r"```python\n(# [^\n]*?(ohda/\S+)\.py\n.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
"""Each example's code, and the module that it makes or adds to."""


@pytest.fixture
def examples(monkeypatch):
    monkeypatch.setattr(layouts, "LAYOUTS", dict(layouts.LAYOUTS))
    examples = {}
    for code, path in BLOCKS:
        name = path.replace("/", ".")
        module = ModuleType(name)
        if name in sys.modules:
            vars(module).update(vars(sys.modules[name]))
        exec(code, vars(module))
        monkeypatch.setitem(sys.modules, name, module)
        examples |= vars(module)
    return examples


@pytest.fixture
def lab(scans, tmp_path):
    for split, scan in zip(("train", "val"), scans, strict=False):
        (folder := tmp_path / "lab" / split).mkdir(parents=True)
        np.savez(folder / "room.npz", points=scan.points, boxes=scan.boxes.array, labels=scan.boxes.label)
    return tmp_path / "lab"


def test_the_new_method_trains_and_changes_the_model(examples, params, make_network, feed):
    adapt = params.adapt.model_copy(update={"steps": 2, "source_batch": 2, "target_batch": 2})
    settings = Settings(adapt, params.cla, params.hla, params.pcat, params.mpr, params.st3d, seed=0)
    curves, models = {}, []
    for method in (Adaptation, examples["Entropy"]):
        objective = method(make_network(), feed, feed, settings)
        train(objective, adapt, "adapt", lambda step, means: curves.update(means))
        models.append(torch.nn.utils.parameters_to_vector(objective.result().parameters()))
    assert 0 < curves["loss/entropy"] <= np.log(len(params.classes))
    assert not torch.equal(*models)


def test_the_new_dataset_is_registered_and_becomes_shards(
    examples, params, scans, lab, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    registry.register("lab", lab)

    classes = [str(scans[1].boxes.label[0])]
    dataset = examples["open_lab"](classes)
    _, job = shard_jobs(dataset.items(), tmp_path / "shards")
    labels, _ = write_scans(dataset, Labelling(classes, "aligned"), params.target.stored, 0, job)
    wanted = scans[1].boxes[scans[1].boxes.label == classes[0]]
    np.testing.assert_array_equal(labels["val/room"].array, wanted.array)
    assert [scene.id for scene in open_shards(tmp_path / "shards/val")[0].scenes()] == ["val/room"]

    (lab / "val/room.npz").write_text("something else")
    with pytest.raises(OhdaError, match=r"room\.npz has changed"):
        dataset.read("val/room.npz")


@pytest.mark.slow
def test_the_numbered_steps_take_both_through_the_pipeline(project, lab):
    for code, path in BLOCKS:
        with (project.folder / f"{path}.py").open("a") as file:
            file.write(code)
    for name, old, added in (
        ("ohda/adaptation/methods.py", '"st3d": St3d,', '"entropy": Entropy,'),
        ("ohda/adaptation/methods.py", "import Callable\n", "from ohda.adaptation.entropy import Entropy\n"),
        ("ohda/params/adapt.py", "method: Literal[", '"entropy",'),
        ("ohda/params/target.py", "dataset: Literal[", '"lab",'),
        ("stages/prepare_target.py", "registry import ", "open_lab, "),
        (
            "stages/prepare_target.py",
            "open_scannet(classes)\n",
            '    elif target.dataset == "lab":\n        dataset = open_lab(classes)\n',
        ),
    ):
        project.edit(name, old, old + added)
    project.run(f"python -m ohda data add lab {lab} && git add -A")
    project.run("dvc exp run -S adapt.method=entropy -S target.dataset=lab")
    assert project.result("details")["validation_scenes"]["target"] == 1
    assert b",entropy," in project.read("data/results/curves/adapt_loss.csv")
