import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from ruamel.yaml import YAML

from ohda.cli.main import main
from ohda.datasets.generated import SimulatedScans
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.params.presets import apply_preset
from ohda.shards.feed import Feed
from ohda.shards.parquet import Labelling, open_shards
from ohda.shards.sampling import write_sampled_shard

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Real samples and reference vectors, which cannot be redistributed, in a folder beside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def smoke_file(tmp_path_factory):
    """params.yaml under `smoke` and on the built-in datasets, whichever ones the checkout has chosen."""
    path, yaml = tmp_path_factory.mktemp("smoke") / "params.yaml", YAML()
    content = yaml.load(SHIPPED_PARAMS)
    content["source"].update(dataset="generated", furniture=False)
    content["target"].update(dataset="simulated", val="official")
    yaml.dump(content, path)
    apply_preset("smoke", path)
    return path


@pytest.fixture(scope="session")
def params(smoke_file):
    return load_params(smoke_file)


@pytest.fixture(scope="session")
def scans(params):
    """Six labelled scenes."""
    dataset = SimulatedScans(params.target.simulated, params.classes, "aligned", data_seed=0)
    return [dataset.read(f"scan{number}").scenes[0] for number in range(6)]


@pytest.fixture(scope="session")
def shards(params, scans, tmp_path_factory):
    folder, labelling = tmp_path_factory.mktemp("shards"), Labelling(params.classes, "aligned")
    for number in range(3):
        part = scans[2 * number : 2 * number + 2]
        write_sampled_shard(folder / f"{number}.parquet", part, labelling, params.augment.stored, data_seed=0)
    return open_shards(folder)


@pytest.fixture
def fp32(monkeypatch):
    """For results that must not depend on whether this machine trains in bf16."""
    monkeypatch.setenv("OHDA_PRECISION", "fp32")


@pytest.fixture
def feed(params, shards):
    return Feed(shards, params.model, torch.device("cpu"))


@pytest.fixture
def make_network(params, scans):
    def make(boxes="aligned", **shape):
        torch.manual_seed(0)
        labelling, model = Labelling(params.classes, boxes), params.model.model_copy(update=shape)
        return VoteNet(Spec.for_source(model, labelling, (scan.boxes for scan in scans)))

    return make


@pytest.fixture
def ohda_command(monkeypatch, capsys):
    """Runs the command in this process. Returns its exit status, standard output and standard error."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["ohda", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        code = exit.value.code
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run
