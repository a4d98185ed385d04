import shutil

import pytest

from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.params.presets import preset_summaries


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


def test_a_preset_leaves_the_choice_of_dataset(ohda_command, path):
    path.write_text(path.read_text().replace("dataset: simulated", "dataset: scannet"))
    ohda_command("preset", "smoke")
    assert load_params(path).target.dataset == "scannet"


def test_listing(ohda_command):
    assert [line.split()[0] for line in ohda_command("preset")[1].splitlines()] == ["demo", "smoke"]


@pytest.mark.parametrize(
    ("name", "extra", "complaint"), [("smok", "", "demo, smoke"), ("smoke", "x: 1\n", "x is not")]
)
def test_a_failure_changes_nothing(ohda_command, path, name, extra, complaint):
    path.write_text(before := path.read_text() + extra)
    status, _, error = ohda_command("preset", name)
    assert status == 1 and complaint in error
    assert path.read_text() == before and list(path.parent.iterdir()) == [path]
