import numpy as np
import pytest

from ohda.kernels.nms import nms_plain


def survivors(call, xs, scores, labels=(0, 0, 0), valid=(True, True, True), threshold=0.25):
    """Of three boxes 3 m long: 1 m apart their IoU is 1/2, and 2 m apart 1/5."""
    boxes = np.array([[(x, 0, 0, 3, 1, 1, 0) for x in xs]], np.float32)
    keep = call(
        "nms", boxes, np.array([scores], np.float32), np.array([labels]), np.array([valid]), threshold
    )
    return np.flatnonzero(keep).tolist()


def test_a_removed_box_removes_no_other(every):
    assert survivors(every, (0, 1, 2), (0.1, 0.5, 0.9)) == [0, 2]


def test_ties_go_to_the_lowest_index(every):
    assert survivors(every, (0, 0, 0), (0.1, 0.5, 0.5)) == [1]


def test_labels_do_not_compete(every):
    assert survivors(every, (0, 0, 0), (0.9, 0.5, 0.1), labels=(3, 1, 3)) == [0, 1]


def test_an_invalid_box_neither_survives_nor_suppresses(every):
    assert survivors(every, (0, 0, 0), (0.9, 0.5, 0.1), valid=(False, True, True)) == [1]
    assert survivors(every, (0, 0, 0), (0.9, 0.5, 0.1), valid=(False, False, False)) == []


def test_an_overlap_at_the_threshold_is_allowed(every):
    assert survivors(every, (0, 1, 2), (0.9, 0.5, 0.1), threshold=0.5) == [0, 1, 2]


def test_compares_hulls(every):
    cross = np.array([[(0, 0, 0, 4, 0.1, 1, yaw) for yaw in (np.pi / 4, -np.pi / 4)]])
    keep = every("nms", cross, np.array([[0.1, 0.2]]), np.zeros((1, 2), int), np.ones((1, 2), bool), 0.9)
    assert keep.tolist() == [[False, True]]


def test_agrees_with_the_twin(fast, rng, random_boxes):
    shape = (2, 45)
    valid = rng.random(shape) < 0.8
    arguments = random_boxes(*shape), rng.random(shape).round(1), rng.integers(0, 2, shape), valid, 0.1
    expected = nms_plain(*arguments)
    assert 0 < expected.sum() < valid.sum()
    np.testing.assert_array_equal(fast("nms", *arguments), expected, strict=True)


def test_refuses_fields_of_another_shape(fast):
    with pytest.raises(ValueError, match="must each be shaped"):
        survivors(fast, (0, 1), (0.9, 0.5))
