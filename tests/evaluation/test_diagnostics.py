import numpy as np
import pytest

from ohda.evaluation.domain_probe import domain_probe, separability
from ohda.evaluation.health import confident, health
from ohda.evaluation.pseudo_labels import precision_and_recall
from ohda.geometry.boxes import Boxes


def cubes(*boxes):
    return Boxes.of([[x, 0, 0, 1, 1, 1, 0] for x, _ in boxes], [label for _, label in boxes])


def test_a_pseudo_label_is_right_once_in_its_class_and_only_sampled_labelled_scans_count():
    labels = {
        "a": cubes((0, "bed"), (5, "bed"), (9, "sofa")),
        "b": cubes((0, "bed")),
        "unsampled": cubes((0, "bed")),
    }
    found = cubes((0.1, "bed"), (0.2, "bed"), (5.7, "bed"), (9, "door"), (9.5, "sofa"))
    result = precision_and_recall({"a": found, "b": cubes(), "unlabelled": found}, labels)
    assert result["precision"] == pytest.approx({"all": 40, "bed": 100 / 3, "door": 0, "sofa": 100})
    assert result["recall"] == pytest.approx({"all": 50, "bed": 100 / 3, "sofa": 100})
    assert precision_and_recall({"a": found}, {}) == {"precision": {}, "recall": {}}


def test_health_counts_confident_boxes_and_ignores_their_turn():
    rows = [[0, 0, 0, *size, 0] for size in ([2, 1, 0.5], [1.2, 2.2, 0.7], [9, 9, 9])]
    found = {"a": Boxes.of(rows, ["bed"] * 3, [0.9, 0.5, 0.4]), "b": Boxes.of(rows[:1], ["sofa"], [0.1])}
    assert health(confident(found, 0.5)) == {
        "per_scene": 1,
        "empty": ["b"],
        "classes": {"bed": {"per_scene": 1, "size": pytest.approx([2.1, 1.1, 0.6])}},
    }
    assert health({"a": cubes()}) == {"per_scene": 0, "empty": ["a"], "classes": {}}


def test_the_probe_finds_a_shift_between_domains_and_not_one_between_scenes():
    rng = np.random.default_rng(0)
    source, target = (rng.normal(size=(scenes, 30, 4)) for scenes in (41, 15))
    # The best rule for unit normals two apart is right 84 % of the time.
    assert separability(source, target + np.array([2, 0, 0, 0])) == pytest.approx(84, abs=3)
    assert separability(source, target) == pytest.approx(50, abs=5)
    easy_to_memorise = (rng.normal(size=(60, 1, 200)).repeat(10, axis=1) for _ in range(2))
    assert separability(*easy_to_memorise) == pytest.approx(50, abs=12)
    assert separability(source, target[:1]) is None


def test_the_probe_cannot_tell_a_set_from_itself(make_network, shards):
    assert domain_probe(make_network(), shards, shards) == 50
