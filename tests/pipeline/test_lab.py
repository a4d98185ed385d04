"""The commands of docs/lab.md, as they stand there."""

import json
import os
import re
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).resolve().parents[2] / "docs/lab.md").read_text()
FOLDER_REMOTE, S3_REMOTE, SHARED_CACHE, SHARE, RECEIVE, SWEEP, COMPARE, ONE_MACHINE, MACHINES = (
    f"set -e\n{block}" for block in re.findall(r"```sh\n(.+?)```", PAGE, re.DOTALL)
)


def stages_run(output):
    return re.findall(r"Running stage '(.+)':", output)


@pytest.fixture
def lab(project, tmp_path):
    """Variables for the page's commands. The baseline has run, and is not yet committed."""
    project.run(
        f"git reset -q HEAD~ && git init -q --bare {tmp_path}/git && git remote add origin {tmp_path}/git"
    )
    return {"LAB": str(tmp_path / "lab")}


@pytest.fixture
def s3(tmp_path):
    import boto3
    from moto.server import ThreadedMotoServer

    (no_settings := tmp_path / "aws").touch()  # DVC wants a regular file
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    boto3.client(
        "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="test", aws_secret_access_key="test"
    ).create_bucket(Bucket="lab")
    yield {
        "BUCKET": "lab",
        "ENDPOINT": endpoint,
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test"),
        **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), str(no_settings)),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    server.stop()


def register(project, scannet):
    """A target whose raw data only this clone can find."""
    project.run(f"python -m ohda data add scannet {scannet}")
    project.edit("params.yaml", "dataset: simulated", "dataset: scannet")
    project.edit("params.yaml", "val: official", "val: all")


@pytest.mark.parametrize("remote", ["folder", "s3"])
def test_a_colleague_without_raw_data_recomputes_nothing(project, lab, clone, scannet, remote, request):
    variables = lab | (request.getfixturevalue("s3") if remote == "s3" else {})
    register(project, scannet)
    project.run(S3_REMOTE if remote == "s3" else FOLDER_REMOTE, **variables)
    project.run(SHARE, **variables)
    colleague = clone(project)
    assert stages_run(colleague.run("dvc repro --pull", **variables)) == []
    assert colleague.files("data/models") == project.files("data/models")
    assert colleague.read("data/report.html") == project.read("data/report.html")
    assert stages_run(colleague.run(RECEIVE, **variables)) == ["adapt", "evaluate@adapted", "report"]
    assert b"scene0001_00" in colleague.read("data/report.html")


def test_a_cache_that_the_group_shares(project, lab, clone):
    project.run("rm -r .dvc/cache dvc.lock && umask 077\n" + SHARED_CACHE + "dvc repro", **lab)
    project.run("git add -A && git commit -qm baseline && dvc exp run -S pcat.alpha=70")
    for path in (Path(lab["LAB"]) / "cache").rglob("*"):
        needed = stat.S_IRWXG if path.is_dir() else stat.S_IRGRP
        assert path.stat().st_mode & needed == needed, path
    colleague = clone(project)
    assert stages_run(colleague.run(SHARED_CACHE + "dvc checkout && dvc repro", **lab)) == []
    assert stages_run(colleague.run("dvc exp run -S pcat.alpha=70")) in ([], ["report"])
    assert colleague.files("data/models") == project.files("data/models")


def test_a_sweep_finds_registered_data_and_runs_the_queued_code(project, lab, scannet, tmp_path):
    register(project, scannet)
    for stage in ("pretrain", "prepare_target"):
        project.edit(
            f"stages/{stage}.py",
            "    run",
            f"    print('{stage}', file=open({str(tmp_path / 'ran')!r}, 'a'))\n    run",
        )
    project.run(FOLDER_REMOTE + "git add -A && git commit -qm target", **lab)
    spoil = "echo 'raise SystemExit(1)' >> ohda/adaptation/hla.py\n"
    output = project.run(
        SWEEP.replace("dvc exp run --run-all", spoil + "dvc exp run --run-all"), OHDA_WORKERS="1"
    )
    ran = (tmp_path / "ran").read_text().split()
    assert ran.count("pretrain") == 1 and "prepare_target" in ran
    rows = re.findall(r"^.*[├└]── .*", output, re.MULTILINE)
    assert sorted(row.split()[-1] for row in rows) == ["60", "70", "80"], output
    assert max(map(len, rows)) < 110 and not any(" - " in row for row in rows)
    assert project.run("git ls-remote origin 'refs/exps/*'").count("refs/exps") == 3


def test_branches_compare(project):
    output = project.run(COMPARE)
    assert "details.json" in output and "no-hla" in project.read("dvc_plots/index.html").decode()


def made_with(project):
    return json.loads(project.read("data/models/source_only/made_with.json"))


def test_two_processes_run_the_pipeline_and_two_machines_give_their_model(project, clone):
    project.edit("params.yaml", "steps: 80", "steps: 6")
    assert stages_run(project.run(ONE_MACHINE))[0] == "pretrain"
    assert made_with(project)["processes"] == 2
    model = project.files("data/models/source_only")

    project.run("git commit -qam shorter")
    other = clone(project)
    other.run(f"cp -r '{project.folder}/data/augmented' data")
    with socket.create_server(("127.0.0.1", 0)) as free:
        slurm = {"SLURM_NNODES": "2", "FIRST_HOST": "127.0.0.1", "PORT": str(free.getsockname()[1])}
    slurm |= {
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
        "OHDA_WORKERS": str(max(1, os.cpu_count() // 2)),
    }

    def on_both(status):
        with ThreadPoolExecutor() as pool:
            runs = [
                pool.submit(machine.run, MACHINES, status, SLURM_NODEID=str(number), **slurm)
                for number, machine in enumerate((project, other))
            ]
        return [run.result() for run in runs]

    on_both(status=0)
    assert project.files("data/models/source_only") == model and not (other.folder / "data/models").exists()
    other.edit("params.yaml", "steps: 6", "steps: 7")
    assert "error: The machines differ" in on_both(status=1)[0]
