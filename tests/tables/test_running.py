"""Real DVC and Git, on a pipeline of shell lines that has the real one's shape and notes what it runs."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from ohda.tables.rows import OHDA, Run
from ohda.tables.running import run_tables

PIPELINE = """
stages:
  select_labels:
    cmd: >-
      mkdir -p data/target_labels && cp stages/labels.json data/target_labels/val.json
    deps: [stages/labels.json]
    outs: [data/target_labels]
  augment:
    cmd: echo augment >> "$DVC_ROOT/ran" && echo rooms > data/augmented
    deps: [stages/labels.json]
    outs: [data/augmented]
  evaluate:
    foreach: [source_only]
    do:
      cmd: echo pretrain >> "$DVC_ROOT/ran" && echo ${seed} > data/models
      deps: [data/augmented]
      outs: [data/models]
  report:
    cmd: sh stages/report.sh ${adapt.method}
    deps: [data/models]
    outs: [{data/results: {cache: false}}]
metrics: [data/results/metrics.json]
"""
REPORT = """
echo $1 >> "$DVC_ROOT/ran"
[ -e "$DVC_ROOT/broken-$1-$(cat data/models)" ] && echo "error: It diverged." && exit 1
mkdir -p ohda/__pycache__ && touch ohda/__pycache__/kernel.compiled.nbi
mkdir data/results && echo {} > data/results/details.json
echo "{\\"$1\\": $(cat data/models)}" > data/results/metrics.json
"""
ST3D = Run("st3d", "st3d")


def shell(command):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def project(tmp_path, monkeypatch, smoke_file):
    folder = tmp_path / "a project"
    box = {"label": "bed", "center": [0, 0, 0], "size": [1, 1, 1], "yaw": 0}
    for name, text in {
        "dvc.yaml": PIPELINE,
        ".dvc/config": "[core]\nanalytics = false\ncheck_update = false\n",
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
        ".gitignore": "/data/target_labels\n/data/augmented\n/data/models\n/ran\n/broken-*\n__pycache__\n",
        "ohda/kernel.py": "",
        "stages/labels.json": json.dumps({"scenes": [{"id": "scan", "boxes": [box]}]}),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(smoke_file, folder)
    monkeypatch.chdir(folder)
    shell(
        "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm start"
    )
    Path("stages/report.sh").write_text(REPORT)  # not even added
    return folder


def ran():
    stages = Counter(Path("ran").read_text().split())
    Path("ran").write_text("")
    return stages


def test_shared_stages_run_once_and_a_second_call_runs_only_what_failed(project):
    Path("broken-st3d-4").touch()
    metrics, _, (failure,) = run_tables([OHDA, ST3D], [3, 4], jobs=3)
    assert metrics == {OHDA: [{"ohda": 3}, {"ohda": 4}]}
    assert "It diverged." in failure and ".dvc/tmp/tables/st3d-seed4.log" in failure
    assert ran() == {"augment": 1, "pretrain": 2, "ohda": 2, "st3d": 2}
    assert Path("ohda/__pycache__/kernel.compiled.nbi").exists()

    Path("broken-st3d-4").unlink()
    shell("git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m later")
    metrics, _, failures = run_tables([OHDA, ST3D], [3, 4], jobs=3)
    assert (metrics[ST3D], failures, ran()) == ([{"st3d": 3}, {"st3d": 4}], [], {"st3d": 1})
    assert shell("git status --porcelain") == "?? stages/report.sh\n"

    (row,) = (
        line for line in shell(f"'{sys.executable}' -m dvc exp show --csv").splitlines() if "seed4" in line
    )
    assert ",st3d," in row and ",4," in row


@pytest.mark.parametrize(
    ("damage", "options", "complaint"),
    [
        ("rm -rf .git", [], "start from a Git commit"),
        ("sed -i.old 's/method: zbuffer/method: none/' params.yaml", [], "vss.method is none"),
        ("true", ["--only", "ohda,sota"], "--only sota: no table or run has that name. Choose from methods,"),
    ],
)
def test_refusals(project, ohda_command, damage, options, complaint):
    shell(damage)
    status, out, err = ohda_command("tables", *options)
    assert (status, out) == (1, "") and complaint in err and not Path("ran").exists()
