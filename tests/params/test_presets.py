import re
import shutil
from pathlib import Path

import pytest
from dvc.utils.hydra import apply_overrides

from ohda.datasets.manifest import Manifest, manifest_path, write_manifest
from ohda.detector.votenet_heads import SCANNET, SUNRGBD
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.params.presets import apply_preset, preset_summaries


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHIPPED_PARAMS, tmp_path)
    return tmp_path / "params.yaml"


@pytest.mark.parametrize("name", preset_summaries().keys() - {"demo"})
def test_demo_undoes_any_preset_to_the_letter(ohda_command, path, name):
    assert ohda_command("preset", name)[0] == 0
    assert load_params(path) != load_params(SHIPPED_PARAMS)
    assert ohda_command("preset", "demo")[0] == 0
    assert path.read_bytes() == SHIPPED_PARAMS.read_bytes()


@pytest.mark.parametrize(
    ("first", "then", "datasets"),
    [
        ("paper-scannet", "smoke", ("front3d", "scannet")),
        ("paper-scannet", "paper-sunrgbd", ("front3d", "sunrgbd")),
        ("paper-sunrgbd", "smoke-sunrgbd", ("front3d", "sunrgbd")),
        ("paper-sunrgbd", "smoke", ("front3d", "simulated")),
        ("demo", "smoke-sunrgbd", ("generated", "simulated")),
    ],
)
def test_a_preset_leaves_the_datasets_that_suit_it(ohda_command, path, first, then, datasets):
    ohda_command("preset", first)
    assert "source {}, target {}".format(*datasets) in ohda_command("preset", then)[1]
    params = load_params(path)
    assert (params.source.dataset, params.target.dataset) == datasets


@pytest.mark.parametrize(("name", "spec"), [("paper-scannet", SCANNET), ("paper-sunrgbd", SUNRGBD)])
def test_the_paper_presets_are_votenet_with_an_iou_head(path, name, spec):
    params = apply_preset(name, path)
    assert params.model.model_copy(update={"iou_grid": 0}) == spec.network
    assert (params.boxes, params.vss.method) == (spec.boxes, "hidden_points")


def test_it_names_what_is_still_to_register_and_scans_that_go_unused(ohda_command, path):
    def register(dataset):
        manifest_path(dataset).parent.mkdir(parents=True, exist_ok=True)
        write_manifest(manifest_path(dataset), Manifest("some", {}))

    register("generated")
    register("simulated")
    assert ohda_command("preset", "shipped")[1].endswith("Run `dvc repro`.\n")
    assert "Run `ohda data add furniture PATH`, then `dvc repro`." in ohda_command("preset", "tuned")[1]
    register("scans")
    assert "-S target.dataset=scans" in ohda_command("preset", "shipped")[1]


def test_listing(ohda_command):
    names = {line.split()[0] for line in ohda_command("preset")[1].splitlines()}
    assert names >= {"demo", "smoke", "smoke-sunrgbd", "paper-scannet", "paper-sunrgbd"}


@pytest.mark.parametrize(
    ("name", "extra", "complaint"), [("smok", "", "smoke, smoke-sunrgbd"), ("smoke", "x: 1\n", "x is not")]
)
def test_a_failure_changes_nothing(ohda_command, path, name, extra, complaint):
    path.write_text(before := path.read_text() + extra)
    status, _, error = ohda_command("preset", name)
    assert status == 1 and complaint in error
    assert path.read_text() == before and list(path.parent.iterdir()) == [path]


def test_dvcs_rewrite_of_params_keeps_every_comment(tmp_path):
    """It drops one that follows a list."""
    path = Path(shutil.copy(SHIPPED_PARAMS, tmp_path))
    before = re.findall("#.*", path.read_text("utf-8"))
    apply_overrides(path, ["seed=1"])
    assert re.findall("#.*", path.read_text("utf-8")) == before
