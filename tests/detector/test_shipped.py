import json

import numpy as np
import pytest
import torch

import ohda
from ohda.datasets.generated import SimulatedScans
from ohda.detector.model_file import load_model
from ohda.evaluation.average_precision import average_precision
from ohda.params.presets import apply_preset
from ohda.runtime.errors import OhdaError
from ohda.shipped.paths import SHIPPED_MODEL
from stages.pretrain import shipped_network

CPU = torch.device("cpu")


@pytest.mark.parametrize("preset", ["tuned-cpu", "shipped"])
def test_the_presets_describe_it(smoke_file, tmp_path, preset):
    (path := tmp_path / "params.yaml").write_bytes(smoke_file.read_bytes())
    params, spec = apply_preset(preset, path), load_model(SHIPPED_MODEL, CPU).spec
    assert (spec.classes, spec.boxes, spec.network) == (params.classes, params.boxes, params.model)


def test_params_for_another_network_are_refused(make_network):
    with pytest.raises(OhdaError, match=r"model\.points is 2048, .* `ohda preset shipped`"):
        shipped_network(make_network().spec, CPU)


def test_detection_settings_come_from_the_params():
    spec = load_model(SHIPPED_MODEL, CPU).spec
    wanted = spec.model_copy(update={"network": spec.network.model_copy(update={"detect_views": 1})})
    assert shipped_network(wanted, CPU).spec == wanted != spec


def test_by_default_it_finds_the_furniture_of_rooms_unlike_its_own(params, ohda_command, tmp_path):
    dataset = SimulatedScans(params.target.simulated, params.classes, "aligned", data_seed=0)
    scans, detector = [dataset.read(f"scan{number}").scenes[0] for number in range(4)], ohda.Detector.load()
    found = {scan.id: detector.detect(scan.points, all=True, as_is=True) for scan in scans}
    assert average_precision(found, {scan.id: scan.boxes for scan in scans})["map25"] > 50

    np.save(tmp_path / "room.npy", scans[0].points)
    status, out, _ = ohda_command("detect", tmp_path / "room.npy", "--as-is", "--json")
    labels = [box["label"] for box in json.loads(out)["scenes"][0]["boxes"]]
    assert status == 0 and labels == detector.detect(scans[0].points, as_is=True).label.tolist() != []
