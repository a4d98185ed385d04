from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from shapely import Polygon, box, contains_xy

from ohda.datasets.generator.assembly import assemble
from ohda.datasets.generator.catalogue import ROLES
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Pose
from ohda.datasets.generator.plan import Plan
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.space import Volume
from ohda.datasets.generator.style import SIMULATED_TARGET, SOURCE
from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, OPENINGS

CLASSES = {"cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf", "desk", "nightstand"}
# Chairs go under tables and desks, and a coffee table stands in the crook of a corner sofa.
TUCKED = [{"chair", "table"}, {"chair", "desk"}, {"sofa", "table"}]


def generate(style, count, density=200):
    return [
        generate_room(f"room{seed}", style, density, np.random.default_rng(seed)) for seed in range(count)
    ]


@pytest.fixture(scope="module")
def populations():
    return {"source": generate(SOURCE, 200), "target": generate(SIMULATED_TARGET, 200)}


@pytest.fixture(params=["source", "target"])
def rooms(request, populations):
    return populations[request.param]


def in_box_frames(room):
    """The objects' points, each relative to its own box, and the index of that box."""
    index = room.instance[room.instance >= 0]
    x, y, z = (room.points[room.instance >= 0] - room.boxes.center[index]).T
    cos, sin = np.cos(room.boxes.yaw)[index], np.sin(room.boxes.yaw)[index]
    return np.column_stack([cos * x + sin * y, cos * y - sin * x, z]), index


def footprints(boxes):
    return [Polygon(corners[:4, :2]) for corners in boxes.corners()]


def standing(boxes):
    """Everything on the floor but doors."""
    return boxes[(boxes.bounds()[0][:, 2] < 1e-6) & ~np.isin(boxes.label, OPENINGS)]


def test_a_room_is_centred_and_stands_on_its_floor(rooms):
    for room in rooms:
        floor, walls = room.points[room.instance == FLOOR], room.points[room.instance == BACKGROUND]
        assert room.points.dtype == np.float32 and room.instance.dtype == np.int16
        assert room.points[:, 2].min() == 0 and not floor[:, 2].any()
        np.testing.assert_allclose(floor.min(axis=0), -floor.max(axis=0), atol=0.1)
        assert 2.2 < walls[:, 2].max() < 3


def test_points_lie_in_their_boxes(rooms):
    for room in rooms:
        points, index = in_box_frames(room)
        assert (np.abs(points) <= room.boxes.size[index] / 2 + 1e-4).all()


def test_labelled_boxes_are_tight():
    for room in generate(SOURCE, 20, density=3000):
        points, index = in_box_frames(room)
        for number in np.flatnonzero(room.boxes.label != UNLABELLED):
            np.testing.assert_allclose(
                np.ptp(points[index == number], axis=0), room.boxes.size[number], atol=0.13
            )


def test_furniture_is_inside_the_room_and_clear_of_the_walls(rooms):
    for room in rooms[:80]:
        floor = room.points[room.instance == FLOOR]
        walls = room.points[(room.instance == BACKGROUND) & (room.points[:, 2] > 0)]
        outline = box(*floor.min(axis=0)[:2], *floor.max(axis=0)[:2])
        for footprint in footprints(standing(room.boxes)):
            # Warped cloth may brush a wall.
            core = footprint.buffer(-0.06)
            assert core.is_empty or outline.contains(core)
            assert not contains_xy(core, walls[:, 0], walls[:, 1]).any()


def test_only_tucked_furniture_overlaps(rooms):
    tucked = 0
    for room in rooms:
        boxes = standing(room.boxes)
        cores = [footprint.buffer(-0.05) for footprint in footprints(boxes)]
        for (a, first), (b, second) in combinations(zip(cores, boxes.label, strict=True), 2):
            if a.intersects(b):
                assert {first, second} in TUCKED, room.id
                tucked += 1
    assert tucked > len(rooms)


@pytest.mark.parametrize("role", ["dining chair", "office chair", "sofa", "bed"])
def test_backrests_and_headboards_are_behind(role):
    for seed in range(30):
        plan = Plan((5, 5, 2.5), replace(SOURCE, design_weights={"poster_bed": 0}), Dice(seed), notches={})
        plan.put(plan.build(role), Pose(0.5, -0.3, 0, yaw=seed))
        points, _ = in_box_frames(assemble("room", plan, 500, np.random.default_rng(seed)))
        assert points[points[:, 2] > np.quantile(points[:, 2], 0.9), 0].mean() < 0


def test_windows_face_into_the_room(rooms):
    for room in rooms[:40]:
        floor = room.points[room.instance == FLOOR, :2]
        for x, y, *_, yaw in room.boxes[room.boxes.label == "window"].array:
            step = 0.4 * np.array([np.cos(yaw), np.sin(yaw)])
            assert np.linalg.norm(floor - (x, y) - step, axis=1).min() < 0.2


def test_every_class_is_frequent(rooms):
    counts = Counter(label for room in rooms for label in room.boxes.label)
    assert set(counts) == CLASSES | {UNLABELLED}
    assert min(counts.values()) > 0.2 * len(rooms)


def test_the_stream_decides_the_room():
    (first, other), (again, _) = generate(SOURCE, 2), generate(SOURCE, 2)
    np.testing.assert_array_equal(first.points, again.points)
    np.testing.assert_array_equal(first.instance, again.instance)
    np.testing.assert_array_equal(first.boxes.array, again.boxes.array)
    assert not np.array_equal(first.boxes.array, other.boxes.array)


def test_the_simulated_targets_rooms_never_change():
    """Published scores are measured on them. New furniture and layouts belong in `lived_in`."""
    rooms = generate(SIMULATED_TARGET, 60, density=20)
    boxes = Boxes.concatenate([room.boxes for room in rooms])
    assert (len(boxes), sum(len(room.points) for room in rooms)) == (1884, 126503)
    assert np.abs(boxes.array).sum() == pytest.approx(13134.154, abs=0.01)


def test_density_changes_only_the_number_of_points():
    (sparse,), (dense,) = generate(SOURCE, 1, density=100), generate(SOURCE, 1, density=400)
    np.testing.assert_array_equal(sparse.boxes.array, dense.boxes.array)
    assert len(dense.points) == pytest.approx(4 * len(sparse.points), abs=4)


def test_the_target_is_messier_and_has_other_sizes(populations):
    source, target = (Boxes.concatenate([room.boxes for room in rooms]) for rooms in populations.values())

    def size(boxes, label):
        return np.median(boxes[boxes.label == label].size, axis=0)

    def skew(boxes):
        return np.abs(np.sin(2 * boxes[boxes.label == "desk"].yaw)).mean()

    assert (target.label == UNLABELLED).sum() > 1.2 * (source.label == UNLABELLED).sum()
    assert skew(target) > 2 * skew(source)
    assert 1.05 < (size(target, "nightstand") / size(source, "nightstand")).mean() < 1.25
    assert size(target, "sofa")[1] < size(source, "sofa")[1]


@pytest.mark.parametrize("style", [SOURCE, SIMULATED_TARGET])
def test_styles_name_only_what_the_catalogue_has(style):
    assert set(style.scales) <= set(ROLES)
    assert set(style.design_weights) <= {
        design.__name__ for role in ROLES.values() for design in role.designs
    }


def test_volumes_meet_when_their_footprints_do():
    rng = np.random.default_rng(0)
    rows = rng.uniform([-1, -1, 0, 0.1, 0.1, 1, -4], [1, 1, 0, 2, 2, 1, 4], (40, 7))
    volumes = [Volume(Pose(x, y, z, yaw), *size) for x, y, z, *size, yaw in rows.tolist()]
    outlines = footprints(Boxes.of(rows, [UNLABELLED] * len(rows)))
    for (a, first), (b, second) in combinations(zip(volumes, outlines, strict=True), 2):
        if first.buffer(-0.002).intersects(second.buffer(-0.002)) == first.intersects(second):
            assert a.meets_any([b]) == first.intersects(second)
