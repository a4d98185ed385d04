import json

import numpy as np
import pytest

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.boxes_json import box_records, parse_boxes, read_boxes, write_boxes
from ohda.runtime.errors import OhdaError

BED = {"label": "bed", "center": [1, 2, 0.4], "size": [2, 1.6, 0.8], "yaw": 0}


def document(*boxes):
    return {"scenes": [{"id": "küche", "boxes": list(boxes)}]}


def test_survey_coordinates_survive_a_round_trip(tmp_path):
    found = Boxes.of([512345.6789, 5412345.1234, 310.5, 2, 1, 0.5, -0.3], ["bed"], [0.00001234])
    write_boxes(tmp_path / "boxes.json", {"far": found, "bare": Boxes.of()})
    scenes = read_boxes(tmp_path / "boxes.json")
    np.testing.assert_allclose(scenes["far"].array, found.array, rtol=0, atol=1e-6)
    assert scenes["far"].score == pytest.approx(found.score)
    assert len(scenes["bare"]) == 0


def test_labels_have_no_score_and_unlabelled_boxes_are_left_out():
    assert box_records(Boxes.of([[1, 2, 0.4, 2, 1.6, 0.8, 0]] * 2, ["bed", UNLABELLED])) == [BED]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    path = tmp_path / "boxes.json"
    path.write_text(json.dumps(document(BED), ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert box_records(read_boxes(path)["küche"]) == [BED]


def test_accents_are_spelt_one_way():
    scenes = parse_boxes({"scenes": [{"id": "ku\u0308che", "boxes": [BED | {"label": "tu\u0308r"}]}]}, "f")
    assert scenes["küche"].label.tolist() == ["tür"]


def test_extra_keys_are_ignored():
    scene = {"id": "a", "points": 9, "up": [0, 0, 1], "boxes": [BED | {"corners": []}]}
    assert box_records(parse_boxes({"scenes": [scene], "skipped": {}}, "f")["a"]) == [BED]


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (BED | {"center": [0, float("nan"), 0]}, '"center".*finite'),
        (BED | {"center": [0, 0]}, '"center".*3 items'),
        (BED | {"size": [1, -1, 1]}, '"size".*found -1'),
        (BED | {"yaw": "0,5"}, '"yaw".*number'),
        (BED | {"yaw": True}, '"yaw".*number'),
        (BED | {"label": 3}, '"label".*string'),
        (BED | {"label": " "}, '"label"'),
        (BED | {"score": float("inf")}, '"score".*finite'),
        ({"label": "bed"}, '"center".*required'),
        ([1, 2, 3], "dictionary"),
    ],
)
def test_a_bad_box_is_named_with_its_fault(box, cause):
    with pytest.raises(OhdaError, match=f"f.json: scene 'küche', box 2.*{cause}"):
        parse_boxes(document(BED, box), "f.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (json.dumps(document(BED))[:-9], "cut short"),
        ("[]", "not boxes JSON"),
        ('{"scenes": [{"id": 7, "boxes": []}]}', 'scene 1 needs an "id"'),
        ('{"scenes": [{"id": "a"}]}', 'needs a "boxes" list'),
        (json.dumps({"scenes": document()["scenes"] * 2}), "appears twice"),
        (json.dumps(document(BED | {"score": 0.5}, BED)), 'box 2 has no "score"'),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "f.json").write_text(text)
    with pytest.raises(OhdaError, match=f"f.json.*{cause}"):
        read_boxes(tmp_path / "f.json")
