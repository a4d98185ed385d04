from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from shapely import Polygon, box, contains_xy, union_all

from ohda.datasets.front3d.mesh import in_box
from ohda.datasets.generated import GeneratedRooms
from ohda.datasets.generator.catalogue import ROLES as PLAIN_ROLES
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.lived_in import fittings
from ohda.datasets.generator.lived_in.catalogue import ROLES
from ohda.datasets.generator.lived_in.kinds import KINDS
from ohda.datasets.generator.lived_in.rooms import generate_lived_in_room
from ohda.datasets.generator.lived_in.shell import empty_room
from ohda.datasets.generator.plan import Plan
from ohda.datasets.generator.style import SOURCE, Style
from ohda.geometry.boxes import UNLABELLED
from ohda.geometry.scene import BACKGROUND, FLOOR, OPENINGS

# Chairs, drawers and boxes go under tops, and a table stands in the crook of a corner sofa.
HOSTS = {"table", "desk"}


@pytest.fixture(scope="module")
def rooms():
    return [generate_lived_in_room(f"room{n}", None, 150, np.random.default_rng(n)) for n in range(250)]


def standing(room):
    boxes = room.boxes[(room.boxes.bounds()[0][:, 2] < 1e-6) & ~np.isin(room.boxes.label, OPENINGS)]
    cores = [Polygon(corners[:4, :2]).buffer(-0.06) for corners in boxes.corners()]
    return list(zip(boxes.label, cores, strict=True))


def test_points_lie_in_their_boxes(rooms):
    for room in rooms[:100]:
        for index, row in enumerate(room.boxes.array):
            assert in_box(room.points[room.instance == index], row + 1e-3 * (np.arange(7) // 3 == 1)).all()


def test_every_class_is_frequent_and_most_objects_have_none(rooms, params):
    counts = Counter(label for room in rooms for label in room.boxes.label)
    assert set(counts) == {*params.classes, UNLABELLED}
    assert min(counts.values()) > 0.15 * len(rooms) and counts[UNLABELLED] > counts.total() / 2


def test_furniture_is_over_the_floor_and_clear_of_the_walls(rooms):
    for room in rooms[:100]:
        floor = room.points[room.instance == FLOOR]
        walls = room.points[(room.instance == BACKGROUND) & (np.abs(room.points[:, 2] - 1) < 0.9)]
        for label, core in standing(room):
            assert core.is_empty or not contains_xy(core, walls[:, 0], walls[:, 1]).any()
            if label != UNLABELLED:
                assert np.linalg.norm(floor[:, :2] - core.centroid.coords[0], axis=1).min() < 0.25


def test_only_what_is_under_a_top_overlaps_furniture(rooms):
    for room in rooms:
        for (first, a), (second, b) in combinations(standing(room), 2):
            if first != UNLABELLED and a.intersects(b):
                assert len({first, second} & HOSTS) == 1 and first != second, room.id


def test_nightstands_are_beside_beds(rooms):
    for room in rooms:
        pieces = standing(room)
        beds = union_all([core for label, core in pieces if label == "bed"])
        assert all(core.distance(beds) < 0.4 for label, core in pieces if label == "nightstand")


@pytest.mark.parametrize("kind", ["bedroom", "lobby", "small kitchen"])
def test_walls_enclose_exactly_the_floor_and_face_it(kind):
    corners = set()
    for seed in range(100):
        plan = empty_room(KINDS[kind], SOURCE, Dice(seed))
        outline = Polygon([wall.start[:2] for wall in plan.walls])
        floor = union_all([box(x0, y0, x1, y1) for (x0, x1), (y0, y1) in plan.floors])
        assert outline.is_valid and outline.symmetric_difference(floor).area < 1e-9
        assert all(contains_xy(floor, *wall.start.moved(0.01, wall.length / 2)[:2]) for wall in plan.walls)
        corners.add(len(plan.walls))
    assert corners >= {4, 6, 8}


def test_kitchens_have_cupboards_below_and_above():
    hung = 0
    for seed in range(20):
        plan = Plan((4, 3.5, 2.6), Style({}, {}, 1, 1, 0.1, 1, ROLES), Dice(seed), notches={})
        fittings.kitchen(plan)
        heights = [pose.z for piece, pose in plan.placed if piece.label == "cabinet"]
        assert 0 in heights
        hung += max(heights) > 1.2
    assert hung > 14


def test_kinds_name_only_what_the_catalogue_has():
    named = {name for kind in KINDS.values() for name in kind.contents if isinstance(name, str)}
    assert named <= set(PLAIN_ROLES | ROLES)


def test_the_style_and_the_seed_decide_the_room(params):
    def boxes(style, seed):
        source = params.source.model_copy(update={"style": style})
        return GeneratedRooms(source, params.classes, seed).read("room").scenes[0].boxes.array.tolist()

    assert boxes("plain", 0) != boxes("lived_in", 0) == boxes("lived_in", 0) != boxes("lived_in", 1)
