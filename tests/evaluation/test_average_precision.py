import json

import numpy as np
import pytest

from ohda.evaluation.average_precision import average_precision, precision_curves, precision_envelopes, score
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import write_boxes
from ohda.runtime.errors import OhdaError


def cubes(*xs, label="bed", scores=None):
    """Unit cubes along a line. Two that are d apart have an IoU of (1 - d) / (1 + d)."""
    return Boxes.of([[x, 0, 0, 1, 1, 1, 0] for x in xs], [label] * len(xs), scores)


def means(found, truth):
    result = average_precision({"a": found}, {"a": truth})
    return pytest.approx((result["map25"], result["map50"]))


def test_precision_is_replaced_by_its_envelope():
    # Hit, miss, miss, hit, hit, of four labels: precisions 1, 2/4 and 3/5, and the second is lifted to 3/5.
    found = cubes(0, 50, 60, 5, 10, scores=[0.9, 0.8, 0.7, 0.6, 0.5])
    assert means(found, cubes(0, 5, 10, 15)) == (55, 55)


def test_a_curve_is_that_envelope_by_percent_of_recall():
    found = cubes(0, 50, 60, 5.5, 10, scores=[0.9, 0.8, 0.7, 0.6, 0.5])
    curve = precision_curves(precision_envelopes({"a": found}, {"a": cubes(0, 5, 10, 15)}))["bed"]
    assert curve["labels"] == 4
    assert curve["ap25"] == pytest.approx([100] * 25 + [60] * 50 + [0] * 25)
    assert curve["ap50"] == pytest.approx([100] * 25 + [40] * 25 + [0] * 50)


def test_the_area_under_a_curve_is_its_ap_however_the_labels_divide():
    found, truth = cubes(0, 50, 5, 60, 10, scores=[0.9, 0.8, 0.7, 0.6, 0.5]), cubes(*range(0, 35, 5))
    curve = precision_curves(precision_envelopes({"a": found}, {"a": truth}))["bed"]
    assert means(found, truth) == (np.mean(curve["ap25"]), np.mean(curve["ap50"]))


def test_a_loose_box_counts_at_the_low_threshold_only():
    assert means(cubes(0.5), cubes(0)) == (100, 0)


def test_an_overlap_must_exceed_the_threshold():
    assert means(Boxes.of([0, 0, 0, 2, 1, 1, 0], ["bed"]), cubes(0)) == (100, 0)


def test_a_duplicate_gets_no_second_choice():
    assert means(cubes(0, 0.05, scores=[0.9, 0.8]), cubes(0, 0.2)) == (50, 50)


def test_scenes_are_pooled_and_do_not_match_each_other():
    predictions = {"a": cubes(0, scores=[0.5]), "bare": cubes(0, scores=[0.9])}
    assert average_precision(predictions, {"a": cubes(0), "bare": Boxes.of()})["map25"] == 50


def test_labels_far_from_the_origin_score_100_against_themselves():
    rng = np.random.default_rng(0)
    rows = np.hstack([rng.uniform(5e6, 5e6 + 9, (40, 3)), rng.uniform(0.02, 3, (40, 4))])
    labels = Boxes.of(rows, rng.choice(["bed", "door"], 40))
    assert means(labels, labels) == (100, 100)


def test_what_is_missed_or_left_out_is_said(capsys):
    predictions = {"a": Boxes.concatenate([cubes(0), cubes(0, label="sofa")])}
    result = score(predictions, {"a": cubes(0), "b": cubes(0), "c": cubes(0, label="desk")})
    assert result == {
        "map25": 25,
        "map50": 25,
        "classes": {"bed": {"ap25": 50, "ap50": 50}, "desk": {"ap25": 0, "ap50": 0}},
    }
    remarks = capsys.readouterr().err
    assert "missed: 'b', 'c'" in remarks
    assert "left out: 'sofa'" in remarks


@pytest.mark.parametrize(
    ("predictions", "labels", "cause"),
    [
        ({"a": cubes(0)}, {"a": cubes(0, scores=[0.5])}, "predictions first"),
        ({"a": cubes(0)}, {"a": Boxes.of()}, "no box"),
        ({"a.ply": cubes(0)}, {"a": cubes(0)}, "lack predicted scenes: 'a.ply'"),
        ({"a": cubes(0)}, {"a": cubes(0, label="Bed")}, "letter case: 'Bed', 'bed'"),
    ],
)
def test_mistakes_give_no_figure(predictions, labels, cause):
    with pytest.raises(OhdaError, match=cause):
        average_precision(predictions, labels)


def test_score_takes_paths_documents_and_mappings(tmp_path):
    path = tmp_path / "found.json"
    write_boxes(path, {"scenes": cubes(0)})
    for predictions in (path, str(path), json.loads(path.read_bytes()), {"scenes": cubes(0)}):
        assert score(predictions, {"scenes": cubes(0, 5)})["map50"] == 50


@pytest.mark.parametrize("convention", ["aligned", "oriented"])
def test_agrees_with_the_reference_evaluator(shared, convention):
    folder = shared / "reference/score" / convention
    expected = json.loads((folder / "expected.json").read_bytes())
    result = score(folder / "predictions.json", folder / "labels.json")
    classes = {name: pytest.approx(row, abs=0.01) for name, row in expected.pop("classes").items()}
    assert result.pop("classes") == classes
    assert result == pytest.approx(expected, abs=0.01)
