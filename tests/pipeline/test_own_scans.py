"""The whole pipeline on a folder of a user's scans."""

import json

import numpy as np
import pytest

from ohda.geometry.boxes_json import detection_record
from ohda.geometry.frame import Frame

pytestmark = pytest.mark.slow

Y_UP_MILLIMETRES = Frame(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3), 0.001)


def test_a_folder_is_adapted_to_and_is_scored_once_it_has_labels(project, scans, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for number, scan in enumerate(scans[:3]):
        np.savetxt(folder / f"room {number}.xyz", scan.points @ Y_UP_MILLIMETRES.axes * 1000, "%.0f")
    project.edit("params.yaml", "dataset: simulated", "dataset: scans")
    output = project.run(f"python -m ohda data add scans {folder} && dvc repro")
    assert "there is no mAP" in output and "data/report.html shows the run" in output
    assert project.result("details")["transductive"]
    assert project.result("metrics") == {"source_only": {}, "adapted": {}}
    assert project.result("details")["validation_scenes"]["target"] == 3
    assert "pseudo_labels_per_scan" in project.result("details")

    scene = detection_record("room 1", Y_UP_MILLIMETRES.boxes_out(scans[1].boxes))
    (folder / "labels.json").write_text(json.dumps({"scenes": [scene]}))
    project.run(f"python -m ohda data add scans {folder} && dvc repro")
    assert set(project.result("metrics")["adapted"]["classes"]) == {box["label"] for box in scene["boxes"]}
    assert project.result("details")["validation_scenes"]["target"] == 1
    assert not project.result("details")["transductive"]
