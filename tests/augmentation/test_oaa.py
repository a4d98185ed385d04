from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import shapely
from shapely import affinity

from ohda.augmentation.bank import ObjectBank, collect_objects
from ohda.augmentation.groups import movable_groups
from ohda.augmentation.local import move_groups
from ohda.augmentation.mixture import mix_objects
from ohda.augmentation.motion import Motion
from ohda.augmentation.pipeline import augment_room
from ohda.geometry.boxes import Boxes
from ohda.params.oaa import Local, Mixture, Oaa

MIXTURE = Mixture(enabled=True, objects=[4, 4])
LOCAL = Local(enabled=True, scale=[0.9, 1.1], turn=30, shift=0.6)


@pytest.fixture(scope="module")
def bank(room):
    return ObjectBank(collect_objects([room], 5), {"table": 10, "chair": 40, "cabinet": 20, "nightstand": 5})


def collisions(boxes):
    corners = boxes.corners()
    footprints = shapely.polygons(corners[:, :4, :2])
    return {
        (a, b)
        for a, b in combinations(range(len(boxes)), 2)
        if footprints[a].intersection(footprints[b]).area > 1e-9
        and min(corners[[a, b], 4, 2]) - max(corners[[a, b], 0, 2]) > 1e-6
    }


def all_inside(boxes, outline):
    # Walls are known only by their points, so a box's corner may reach a little way between two.
    return shapely.contains(outline.buffer(0.025), shapely.polygons(boxes.corners()[:, :4, :2])).all()


def groups(*objects):
    boxes = Boxes.of([row for _, row in objects], [label for label, _ in objects])
    return [group.tolist() for group in movable_groups(boxes, 0)]


def test_the_bank_holds_a_bounded_number_of_floor_standing_pieces(room):
    objects = collect_objects([room] * 3, 2)
    labels = Counter(piece.boxes.label.item() for piece in objects)
    assert labels == {"table": 2, "chair": 2, "cabinet": 2, "nightstand": 2}
    assert all(piece.points[:, 2].min() < 0.05 and (piece.instance == 0).all() for piece in objects)


def test_the_bank_takes_no_piece_without_a_top(room):
    topless = room.select_points(np.flatnonzero((room.instance != 3) | (room.points[:, 2] < 1.99)))
    assert "cabinet" not in [piece.boxes.label.item() for piece in collect_objects([topless], 2)]


def test_cabinets_are_pasted_with_their_backs_to_a_wall(room, outline):
    cabinets = [piece for piece in collect_objects([room], 1) if piece.boxes.label == "cabinet"]
    result = mix_objects(room, ObjectBank(cabinets, {"cabinet": 1}), MIXTURE, np.random.default_rng(0))
    backs = result.boxes[len(room.boxes) :].corners()[:, [0, 3], :2]
    assert shapely.distance(outline.exterior, shapely.linestrings(backs)).max() < 0.04


def test_rare_classes_are_drawn_more_often(bank):
    rng = np.random.default_rng(0)
    drawn = Counter(bank.draw(rng).boxes.label.item() for _ in range(3000))
    assert drawn == pytest.approx({"nightstand": 1600, "table": 800, "cabinet": 400, "chair": 200}, rel=0.15)


@pytest.mark.parametrize("turn", [0, 0.5])
def test_pasted_objects_stand_free_and_square_in_the_room(room, outline, bank, boxes_hold_their_points, turn):
    room = Motion(np.zeros(3), np.array([0, 0, 3.0]), turn).scene(room)
    outline = affinity.rotate(outline, turn, (0, 0), use_radians=True)
    for seed in range(15):
        result = mix_objects(room, bank, MIXTURE, np.random.default_rng(seed))
        pasted = result.boxes[len(room.boxes) :]
        assert len(pasted) >= 2
        assert collisions(result.boxes) == collisions(room.boxes)
        assert all_inside(pasted, outline)
        assert pasted.bounds()[0][:, 2] == pytest.approx(3)
        assert np.cos(4 * (pasted.yaw - turn)) == pytest.approx(1)
        boxes_hold_their_points(result)


def test_nothing_is_pasted_from_an_empty_bank_or_into_a_full_room(build_room, room, bank):
    rng = np.random.default_rng(0)
    assert mix_objects(room, ObjectBank([], {}), MIXTURE, rng) is room
    full = build_room(shapely.box(0, 0, 2.3, 2.3), [("bed", [1.15, 1.15, 0.25, 2, 2, 0.5, 0])])
    assert mix_objects(full, bank, MIXTURE, rng) is full


def test_a_hull_takes_in_what_none_of_its_members_touches():
    assert groups(
        ("sofa", [1, 0.25, 0.5, 2, 0.5, 1, 0]),
        ("sofa", [0.25, 1, 0.5, 0.5, 2, 1, 0]),
        ("table", [1.4, 1.4, 0.25, 0.8, 0.8, 0.5, 0]),
        ("chair", [3, 3, 0.5, 0.5, 0.5, 1, 0]),
    ) == [[0, 1, 2], [3]]


def test_stacks_travel_with_their_furniture_and_pictures_do_not():
    assert groups(
        ("", [0, 0, 1.25, 0.1, 0.1, 0.1, 0]),
        ("", [0, 0, 1.1, 0.3, 0.3, 0.2, 0]),
        ("cabinet", [0, 0, 0.5, 0.6, 1, 1, 0]),
        ("", [-0.29, 0, 1.32, 0.02, 0.8, 0.6, 0]),
    ) == [[0, 1, 2]]


def test_groups_move_as_one_body_without_colliding(room, outline, boxes_hold_their_points):
    def spans(scene):
        return (
            np.linalg.norm(scene.boxes.center[1:3] - scene.boxes.center[0], axis=1) / scene.boxes.size[0, 0]
        )

    moves = np.zeros(len(room.boxes))
    for seed in range(30):
        result = move_groups(room, LOCAL, np.random.default_rng(seed))
        moves += (result.boxes.array != room.boxes.array).any(axis=1)
        assert collisions(result.boxes) == collisions(room.boxes)
        assert all_inside(result.boxes[:5], outline)
        assert spans(result) == pytest.approx(spans(room))
        assert result.boxes[[0, 1, 3, 4]].bounds()[0][:, 2] == pytest.approx(0)
        assert np.array_equal(result.points[room.instance < 0], room.points[room.instance < 0])
        boxes_hold_their_points(result)
    assert moves[:5].min() > 20
    assert moves[5:].max() == 0


@pytest.mark.parametrize("convention", ["aligned", "oriented"])
def test_a_seed_decides_the_variant_and_the_room_is_untouched(room, bank, flawless, convention):
    before = room.points.copy(), room.boxes.array.copy()
    oaa = Oaa(mixture=MIXTURE, local=LOCAL)
    first, again, other = (
        augment_room(room, bank, oaa, flawless, convention, np.random.default_rng(seed)) for seed in (1, 1, 2)
    )
    assert np.array_equal(first.points, again.points)
    assert np.array_equal(first.boxes.array, again.boxes.array)
    assert not np.array_equal(first.points, other.points)
    assert np.array_equal(room.points, before[0])
    assert np.array_equal(room.boxes.array, before[1])


def test_with_everything_off_only_the_labelling_is_left(room, bank, flawless):
    off = {"enabled": False}
    oaa = Oaa(mixture=MIXTURE.model_copy(update=off), local=LOCAL.model_copy(update=off))
    vss = flawless.model_copy(update={"method": "none"})
    result = augment_room(room, bank, oaa, vss, "oriented", np.random.default_rng(0))
    assert np.array_equal(result.points, room.points)
    assert np.array_equal(result.boxes.array, room.boxes.array[[0, 1, 3, 4, 5, 6]])


def test_a_bare_room_can_be_furnished(build_room, outline, bank, flawless):
    oaa = Oaa(mixture=MIXTURE, local=LOCAL)
    bare = build_room(outline, [])
    assert len(augment_room(bare, bank, oaa, flawless, "aligned", np.random.default_rng(0)).boxes) == 4
