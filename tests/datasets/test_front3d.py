import json
import pickle
import shutil
from collections import Counter

import numpy as np
import pytest
import trimesh
from pydantic import ValidationError

from ohda.datasets.front3d import houses
from ohda.datasets.front3d.mesh import Mesh, in_box
from ohda.datasets.front3d.reader import Front3dReader
from ohda.datasets.layouts import FRONT3D, recognise
from ohda.datasets.registry import open_front3d, register
from ohda.geometry.boxes import UNLABELLED
from ohda.geometry.scene import BACKGROUND, FLOOR
from ohda.params.front3d import Front3d
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.runtime.errors import OhdaError

CLASSES = ["bed", "table", "door", "window"]
SETTINGS = Front3d(
    furniture=[1, 3],
    leaves=False,
    clutter=0,
    categories={"bed": ["double bed"], "table": ["Corner/Side Table"]},
)
# Category, width x height x depth, and the folder's suffix. The table is in centimetres.
MODELS = {
    "bed": ("Double Bed", [1.6, 0.5, 2], ""),
    "table": ("Corner / Side Table", [50, 60, 40], "-part2"),
    "lamp": (None, [0.3, 1.5, 0.3], ""),
}


def quad(kind, corner, first, second, **more):
    """A mesh entry, in the house's own frame: +Y up."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ np.array([first, second]) + corner
    return {"type": kind, "xyz": corners.ravel().tolist(), "faces": [0, 1, 2, 0, 2, 3], **more}


def lining(kind, corner, thickness, width, height, **more):
    return [quad(kind, foot, thickness, [0, height, 0], **more) for foot in (corner, np.add(corner, width))]


def floor(x=10):
    return quad("Floor", [x, 0, 0], [4, 0, 0], [0, 0, 6])


WALL = quad("WallInner", [10, 0, 0], [4, 0, 0], [0, 2.5, 0])


def piece(model, pos=(12, 0, 2), turn=0.0, scale=(1, 1, 1)):
    return {"ref": model, "pos": pos, "rot": [0, np.sin(turn / 2), 0, np.cos(turn / 2)], "scale": scale}


def write_house(root, uid="house", **rooms):
    """Each room is a list of mesh entries and pieces."""
    meshes, listed = [], []
    for name, things in rooms.items():
        children = [thing for thing in things if "ref" in thing]
        for thing in things:
            if "ref" not in thing:
                meshes.append({"uid": f"{len(meshes)}/0"} | thing)
                children.append(piece(meshes[-1]["uid"], pos=(0, 0, 0)))
        listed.append({"instanceid": name, "children": children})
    furniture = [{"uid": model, "jid": model} for model in [*MODELS, "unreleased", *houses.UNREADABLE_MODELS]]
    house = {"furniture": furniture, "mesh": meshes, "scene": {"room": listed}}
    (root / f"3D-FRONT/{uid}.json").write_text(json.dumps(house))


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DVC_ROOT", "OHDA_DATA_FRONT3D"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "3D-FRONT").mkdir()
    for model, (_, size, suffix) in MODELS.items():
        folder = tmp_path / f"3D-FUTURE-model{suffix}" / model
        folder.mkdir(parents=True)
        mesh = trimesh.creation.box(size).apply_translation([0, size[1] / 2, 0])
        (folder / "raw_model.obj").write_text("mtllib absent.mtl\n" + mesh.export(file_type="obj"))
    categories = {model: row[0] for model, row in MODELS.items()} | dict.fromkeys(houses.UNREADABLE_MODELS)
    info = [{"model_id": model, "category": category} for model, category in categories.items()]
    (tmp_path / "3D-FUTURE-model/model_info.json").write_text(json.dumps(info))
    return tmp_path


def houses_in(path):
    layout, folder = recognise("front3d", FRONT3D, path)
    return layout.contents(folder)


def reader(root, classes=CLASSES, val_share=0.25, seed=0):
    return Front3dReader(houses_in(root), SETTINGS, classes, 200, val_share, seed)


def read_room(root, *things, classes=CLASSES):
    write_house(root, Room=things)
    return reader(root, classes).read("house").scenes[0]


def box_of(scene, label):
    (box,) = scene.boxes.array[scene.boxes.label == label]
    return box


def test_a_room_is_centred_upright_and_open_above(root):
    ceiling = quad("CustomizedCeiling", [10, 2.5, 0], [4, 0, 0], [0, 0, 6])
    outside = quad("WallOuter", [10, 0, -0.2], [4, 0, 0], [0, 2.5, 0])
    as_strings = WALL | {"xyz": list(map(str, WALL["xyz"]))}
    scene = read_room(root, floor(), as_strings, ceiling, outside, piece("bed"))
    ground, wall = (scene.points[scene.instance == mark] for mark in (FLOOR, BACKGROUND))
    assert scene.id == "house/Room"
    assert (len(ground), len(wall)) == pytest.approx((24 * 200, 10 * 200), abs=2)
    assert np.abs(ground).max(axis=0) == pytest.approx([2, 3, 0], abs=0.02)
    assert wall[:, 1] == pytest.approx(3)


@pytest.mark.parametrize(
    ("turn", "scale", "size", "faces"),
    [
        (0, (1, 1, 1), [2, 1.6, 0.5], [0, -1]),
        (np.pi / 6, (0.5, 2, 1), [2, 0.8, 1], [0.5, -(0.75**0.5)]),
        (np.pi / 2, (-1, 1, 1), [2, 1.6, 0.5], [1, 0]),
        (np.pi / 2, (1, 1, -0.5), [1, 1.6, 0.5], [-1, 0]),
    ],
)
def test_furniture_is_measured_along_the_way_it_faces(root, turn, scale, size, faces):
    scene = read_room(root, floor(), WALL, piece("bed", turn=turn, scale=scale))
    box = box_of(scene, "bed")
    assert box[:6] == pytest.approx([0, 1, size[2] / 2, *size], abs=1e-5)
    assert [np.cos(box[6]), np.sin(box[6])] == pytest.approx(faces, abs=1e-5)
    own = scene.points[scene.instance == 0]
    assert len(own) > 500 and in_box(own, box + np.array([0, 0, 0, 1e-4, 1e-4, 1e-4, 0])).all()


def test_centimetres_become_metres_and_other_furniture_is_unlabelled(root):
    scene = read_room(root, floor(), WALL, piece("table"), piece("lamp"), piece("bed"), classes=["table"])
    assert list(scene.boxes.label) == ["table", UNLABELLED, UNLABELLED]
    assert scene.boxes.size[0] == pytest.approx([0.4, 0.5, 0.6])
    assert set(scene.instance) == {FLOOR, BACKGROUND, 0, 1, 2}


def test_a_shared_door_goes_to_both_rooms_and_no_other(root):
    door = lining("Door", [14, 0, 1], [0.24, 0, 0], [0, 0, 0.9], 2.1, constructid="7")
    trim = lining("Pocket", [13.99, 0, 0.9], [0.26, 0, 0], [0, 0, 1.1], 2.2, constructid="8")
    rooms = {name: [floor(x), piece("bed")] for name, x in {"A": 10, "B": 14.24, "C": 18.5}.items()}
    write_house(root, **rooms | {"A": rooms["A"] + door + trim})
    first, second, third = reader(root).read("house").scenes
    for scene, x in ((first, 2.12), (second, -2.12)):
        box = box_of(scene, "door")
        assert [*box[:6], np.sin(box[6])] == pytest.approx([x, 1.55, 1.05, 0.24, 0.9, 2.1, 0], abs=1e-3)
        assert np.count_nonzero(scene.instance == 1) > 100
    assert list(third.boxes.label) == ["bed"]


def dressed_rooms(root, *things, **settings):
    write_house(root, Room=things)
    dressing = SETTINGS.model_copy(update=settings)
    readers = [Front3dReader(houses_in(root), dressing, CLASSES, 800, 0.25, seed) for seed in range(12)]
    scenes = [reader.read("house").scenes[0] for reader in readers]
    for scene in scenes:
        for index, box in enumerate(scene.boxes.array):
            assert in_box(scene.points[scene.instance == index], box + 1e-3 * (np.arange(7) // 3 == 1)).all()
    return scenes


def test_doors_get_leaves_that_are_shut_or_open_inwards(root):
    door = lining("Door", [14, 0, 4], [0.2, 0, 0], [0, 0, 0.9], 2.1, constructid="7")
    states = Counter()
    for scene in dressed_rooms(root, floor(), WALL, piece("bed"), *door, leaves=True):
        frame, *leaves = scene.boxes.array[scene.boxes.label == "door"]
        shut = in_box(scene.points, frame * [1, 1, 1, 1, 0.5, 0.5, 1]).sum() > 200
        assert np.cos(frame[6]) == pytest.approx(-1) and all(leaf[0] < 2 for leaf in leaves)
        states[shut, len(leaves)] += 1
    assert states[True, 0] and states[False, 1] and not states[True, 1]


def test_windows_get_frames(root):
    window = lining("Window", [14, 0.9, 4], [0.2, 0, 0], [0, 0, 1.2], 1.2, constructid="7")
    bare = 2 * 0.2 * 1.2 * 800
    for scene in dressed_rooms(root, floor(), WALL, piece("bed"), *window, leaves=True):
        assert np.count_nonzero(scene.instance == 1) > 2 * bare


def test_clutter_is_unlabelled_and_stands_on_the_bed_or_the_floor(root):
    feet = []
    for scene in dressed_rooms(root, floor(), WALL, piece("bed"), clutter=1):
        bed, things = scene.boxes.array[0], scene.boxes[1:]
        assert (things.label == UNLABELLED).all()
        for (x, y, _), foot in zip(things.center, things.bounds()[0][:, 2], strict=True):
            feet.append(0.5 * in_box(np.array([[x, y, 0.2]]), bed)[0])
            assert foot == pytest.approx(feet[-1], abs=0.07)
    assert set(feet) == {0, 0.5}


def test_a_window_in_a_diagonal_wall_is_grouped_by_its_uid(root):
    sides = lining("Window", [11, 0.9, 1], [0.12, 0, -0.16], [1.2, 0, 0.9], 1.4)
    window = [side | {"uid": f"window/{i}"} for i, side in enumerate(sides)]
    box = box_of(read_room(root, floor(), WALL, piece("bed"), *window), "window")
    assert box[3:6] == pytest.approx([0.2, 1.5, 1.4], abs=1e-3)
    assert np.tan(box[6]) == pytest.approx(0.16 / 0.12, abs=1e-3)


def test_trim_stands_in_for_missing_linings_and_its_sides_count_once(root):
    door = [
        side
        for id in "12"
        for side in lining("Pocket", [14, 0, 1], [0.2, 0, 0], [0, 0, 1], 2, constructid=id)
    ]
    window = lining("Pocket", [14, 0.8, 3], [0.2, 0, 0], [0, 0, 1.5], 1.2, constructid="3")
    scene = read_room(root, floor(), WALL, piece("bed"), *door, *window)
    assert box_of(scene, "door")[3:6] == pytest.approx([0.2, 1, 2], abs=1e-3)
    assert box_of(scene, "window")[3:6] == pytest.approx([0.2, 1.5, 1.2], abs=1e-3)


def test_missing_walls_rise_from_the_floors_outline_around_the_door(root):
    annex = quad("Floor", [14, 0, 0], [2, 0, 0], [0, 0, 3])
    door = lining("Door", [9.8, 0, 1], [0.2, 0, 0], [0, 0, 1], 2, constructid="1")
    scene = read_room(root, floor(), annex, piece("bed"), *door)
    x, y, z = scene.points[scene.instance == BACKGROUND].T
    assert len(x) == pytest.approx((24 * 2.6 - 2) * 200, rel=0.02)
    assert not ((np.abs(x) < 2.9) & (y > 0.1) & (y < 2.9)).any()
    assert not ((x < -2.9) & (y > 1.01) & (y < 1.99) & (z < 1.99)).any()


def test_everything_left_out_is_counted(root):
    bed = piece("bed")
    joinery = quad("Cabinet", [11, 0, 3], [1, 0, 0], [0, 2, 0])
    write_house(
        root,
        Kept=[floor(), WALL, bed, piece("dangling"), piece("unreleased"), joinery, WALL | {"xyz": []}],
        Floorless=[WALL, bed],
        Bare=[floor(), piece("lamp")],
        Crowded=[floor(), bed, bed, bed, bed],
        Huge=[floor(), piece("bed", scale=(100, 100, 100))],
        Lost=[floor(), piece("bed", pos=(None, 0, 0))],
        Broken=[floor(), bed, piece(*houses.UNREADABLE_MODELS)],
        Vast=[floor(), floor(1e6), bed],
    )
    reading = reader(root).read("house")
    (scene,) = reading.scenes
    assert scene.points[scene.instance == BACKGROUND][:, 1] == pytest.approx(3)
    assert reading.skipped == Counter(
        [
            "references to nothing in their house",
            "objects whose model is not in model_info.json",
            "meshes of built-in cabinets",
            "meshes that are empty or malformed",
            "rooms with no floor",
            "rooms with fewer than 1 pieces of furniture",
            "rooms with more than 3 pieces of furniture",
            "rooms with furniture of an impossible size",
            "rooms with furniture whose position is malformed",
            "rooms with a model that is known to be broken",
            "rooms over 100 m across",
        ]
    )


def test_each_split_gets_a_usable_house_whatever_the_seed(root):
    for number in range(8):
        write_house(root, f"house{number}", Room=[floor(), piece("bed" if number < 2 else "lamp")])
    splits = [reader(root, seed=seed).items() for seed in range(6)]
    for split in splits:
        assert len(split["val"]) == 2 and len({*split["train"], *split["val"]}) == 8
        assert ("house0" in split["val"]) != ("house1" in split["val"])
    assert splits[0] == reader(root).items() and any(split != splits[0] for split in splits)
    assert reader(root, val_share=0).items()["val"] == []
    assert len(reader(root, val_share=0.01).items()["val"]) == 1


@pytest.mark.parametrize(
    ("gone", "message"),
    [
        (["3D-FUTURE-model-part2"], "no 3D-FUTURE-model. folder holds, such as table/raw_model.obj"),
        (["3D-FUTURE-model-part2", "3D-FUTURE-model"], "has no furniture"),
        (["3D-FUTURE-model"], "model_info.json is missing"),
    ],
)
def test_missing_models_are_refused_on_registering(root, gone, message):
    write_house(root, Room=[floor(), piece("bed"), piece("table")])
    for name in gone:
        shutil.rmtree(root / name)
    with pytest.raises(OhdaError, match=message):
        register("front3d", root)


def test_only_placed_models_are_registered_and_a_pickled_reader_agrees(root):
    write_house(root, Room=[floor(), piece("bed")])
    files = register("front3d", root / "3D-FRONT").files
    assert [name.rpartition("/")[0] for name in files] == [
        "3D-FRONT",
        "3D-FUTURE-model/bed",
        "3D-FUTURE-model",
    ]
    dataset = open_front3d(SETTINGS, CLASSES, 200, 0.1, 0)
    (scene,), (again,) = (one.read("house").scenes for one in (dataset, pickle.loads(pickle.dumps(dataset))))
    assert np.array_equal(scene.points, again.points)


@pytest.mark.parametrize(
    "name", ["3D-FRONT/house.json", "3D-FUTURE-model/model_info.json", "3D-FUTURE-model/bed/raw_model.obj"]
)
@pytest.mark.parametrize("length", [0, 150])
def test_a_damaged_file_is_named(root, name, length):
    write_house(root, Room=[floor(), piece("bed")])
    (root / name).write_bytes((root / name).read_bytes()[:length])
    with pytest.raises(OhdaError, match=f"{name} is (empty|cut short)"):
        reader(root).read("house")


def test_the_model_cache_forgets_the_least_recently_used(root, monkeypatch):
    write_house(root, Room=[])
    found = houses_in(root)
    bed, lamp = found.model("bed"), found.model("lamp")
    monkeypatch.setattr(houses, "_CACHE_BYTES", 2 * (bed.vertices.nbytes + bed.faces.nbytes))
    assert found.model("bed") is bed
    found.model("table")
    assert found.model("bed") is bed and found.model("lamp") is not lamp


def test_a_category_belongs_to_one_class():
    with pytest.raises(ValidationError, match="under both sofa and chair"):
        Front3d(
            furniture=[3, 20],
            leaves=False,
            clutter=0,
            categories={"sofa": ["Armchair"], "chair": ["armchair"]},
        )


def test_real_houses(shared):
    params = load_params(SHIPPED_PARAMS)
    found = houses_in(shared / "samples/front3d")
    dataset = Front3dReader(found, params.source.front3d, params.classes, 50, 0.1, 0)
    readings = {split: [dataset.read(uid) for uid in uids] for split, uids in dataset.items().items()}
    kept = {split: sum(len(reading.scenes) for reading in readings[split]) for split in readings}
    skipped = sum((reading.skipped for split in readings for reading in readings[split]), Counter())
    assert min(kept.values()) > 0 and sum(kept.values()) == 18
    assert sum(count for reason, count in skipped.items() if reason.startswith("rooms")) == 52 - 18


@pytest.mark.parametrize("far", [np.nan, np.inf, 1e300])
def test_a_vertex_that_float32_cannot_hold_is_refused(far):
    with pytest.raises(ValueError, match="not finite"):
        Mesh.checked(np.array([[0, 0, 0], [1, 0, 0], [0, far, 0]]), np.array([[0, 1, 2]]))
