from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.spatial import KDTree

from ohda.augmentation.cameras import place_cameras
from ohda.augmentation.flaws import outside_holes, warp_offsets
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.labels import label_scan
from ohda.augmentation.vss import scan
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, Scene


def scanned(room, settings, seed=0, **changes):
    return scan(room, settings.model_copy(update=changes), np.random.default_rng(seed))


def test_cameras_are_in_the_room_and_clear_of_furniture(room, outline, flawless):
    positions, axes = place_cameras(FloorPlan(room), room.boxes, flawless, np.random.default_rng(0))
    spots = shapely.points(positions[:, :2])
    assert shapely.contains(outline.buffer(-0.2), spots).all()
    assert shapely.distance(shapely.multipolygons(room.boxes.corners()[:, :4, :2]), spots).min() > 0.2
    assert ((positions[:, 2] > 1.1) & (positions[:, 2] < 1.8)).all()
    assert (axes[:, 2, 2] < 0).all()
    np.testing.assert_allclose(axes @ axes.mT, np.tile(np.eye(3), (20, 1, 1)), atol=1e-9)


def test_most_of_a_room_is_seen_but_not_what_a_cabinet_hides(room, flawless):
    def behind_cabinet(scene):
        return (np.abs(scene.points - [0.2, 4, 0.8]) < [0.3, 0.5, 0.9]).all(axis=1).sum()

    result = scanned(room, flawless)
    assert (result.instance == FLOOR).sum() > 0.65 * (room.instance == FLOOR).sum()
    assert behind_cabinet(result) < 0.02 * behind_cabinet(room)


def test_the_share_seen_depends_little_on_density(build_room, outline, room, flawless):
    dense = build_room(outline, list(zip(room.boxes.label, room.boxes.array, strict=True)), 1600)
    shares = [
        np.mean([len(scanned(scene, flawless, seed).points) for seed in range(6)]) / len(scene.points)
        for scene in (room, dense)
    ]
    assert shares[0] == pytest.approx(shares[1], abs=0.05)


@pytest.mark.parametrize("height", [0.5, 2.4])
def test_a_room_without_free_floor_is_still_scanned(build_room, flawless, height):
    room = build_room(shapely.box(0, 0, 3, 3), [("bed", [1.5, 1.5, height / 2, 2.9, 2.9, height, 0])])
    assert 0.1 < len(scanned(room, flawless).points) / len(room.points) < 0.9


def test_a_room_without_a_marked_floor_is_still_scanned(room, flawless):
    unmarked = replace(room, instance=np.maximum(room.instance, BACKGROUND))
    assert 0.3 < len(scanned(unmarked, flawless).points) / len(room.points) < 0.9


def test_boxes_follow_the_misalignment(room, flawless, boxes_hold_their_points):
    results = [scanned(room, flawless, seed, misalignment=20) for seed in range(12)]
    assert 10 < np.degrees(np.std([result.boxes.yaw[0] for result in results])) < 30
    for result in results:
        boxes_hold_their_points(result)


def test_noise_has_the_size_asked_for(room, flawless):
    result = scanned(room, flawless, noise=[0.01, 0.01])
    assert result.points.dtype == np.float32
    assert result.points[result.instance == FLOOR, 2].std() == pytest.approx(0.01, rel=0.05)


def test_holes_are_blobs_of_the_share_asked_for(room):
    kept = np.zeros(len(room.points), bool)
    kept[outside_holes(room.points, 0.2, np.random.default_rng(0))] = True
    assert kept.mean() == pytest.approx(0.8, abs=0.001)
    _, neighbour = KDTree(room.points).query(room.points[~kept], [2])
    assert kept[neighbour].mean() < 0.2  # scattered losses would give 0.8


def test_warp_is_bounded_and_smooth(room):
    here, nearby = (warp_offsets(room.points + step, 0.02, np.random.default_rng(0)) for step in (0, 0.01))
    assert 0.01 < np.abs(here).max() <= 0.02
    assert np.abs(here - nearby).max() < 0.002


def test_a_scan_that_sees_nothing_has_no_boxes(room, flawless):
    result = scanned(room, flawless, pitch=[90, 90], field_of_view=20, reach=[1, 1], views=[1, 1])
    assert len(result.points) == 0
    assert len(label_scan(result, "aligned", 1).boxes) == 0


def test_labelling_by_either_convention():
    points = np.array(
        [[9, 9, 9], [0, 0, 1], [5, 5, 5], [2, 1, 1], [6, 6, 6], [7, 7, 7], [8, 8, 0]], np.float32
    )
    boxes = Boxes.of(np.arange(28), ["", "chair", "table", "bed"])
    scene = Scene("room", points, boxes, np.array([1, 2, 0, 2, 0, BACKGROUND, FLOOR], np.int16))

    oriented, aligned = label_scan(scene, "oriented", 2), label_scan(scene, "aligned", 2)
    assert oriented.boxes.array.tolist() == [list(range(14, 21))]
    assert aligned.boxes.array.tolist() == [[1, 0.5, 1, 2, 1, 0.02, 0]]
    assert aligned.boxes.label.tolist() == ["table"]
    assert aligned.instance.tolist() == [BACKGROUND, 0, BACKGROUND, 0, BACKGROUND, BACKGROUND, FLOOR]
