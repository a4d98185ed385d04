"""Meshes and Sweet Home 3D libraries, from registering to the pieces that they become."""

import json
import shutil
import zipfile

import numpy as np
import pytest
import trimesh

from ohda.datasets.front3d.mesh import Mesh
from ohda.datasets.furniture.meshes import MOST_FACES, simplified
from ohda.datasets.furniture.names import group_of
from ohda.datasets.generator.assembly import assemble
from ohda.datasets.generator.catalogue import ROLES
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.lived_in import catalogue as lived_in
from ohda.datasets.generator.piece import Piece, Pose
from ohda.datasets.generator.plan import Plan
from ohda.datasets.generator.stock import GROUPS, Stock
from ohda.datasets.generator.style import SOURCE
from ohda.datasets.registry import open_furniture
from ohda.params.load import SHIPPED_PARAMS
from ohda.runtime.errors import OhdaError
from ohda.shipped.paths import SHIPPED_CREDITS
from stages.sample_source import open_source

ATTRIBUTION = "Creative Commons Attribution 3.0"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copy(SHIPPED_PARAMS, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    for name in ("DVC_ROOT", "OHDA_DATA_FURNITURE"):
        monkeypatch.delenv(name, raising=False)


def chair():
    """+Y up and facing +Z: a block to sit on, and a backrest."""
    seat, back = [[-0.25, 0, -0.25], [0.25, 0.45, 0.25]], [[-0.25, 0.45, -0.25], [0.25, 0.9, -0.2]]
    return trimesh.creation.box(bounds=seat) + trimesh.creation.box(bounds=back)


def write_mesh(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    chair().export(path, path.suffix[1:].lower())


def write_library(path, licence=ATTRIBUTION):
    """Its chair lies on its back, in units of its own."""
    lying = chair().apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))
    lines = [f"license={licence}", "name#2=Truck", "name#1=Oak chair", "model#1=/a/chair.obj"]
    lines += ["width#1=40", "depth#1=50", "height#1=100", "modelRotation#1=1 0 0 0 0 -1 0 1 0"]
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("PluginFurnitureCatalog.properties", "\r\n".join([*lines, r"creator#1=Ren\u00e9"]))
        archive.writestr("a/chair.obj", lying.apply_scale(7).export(file_type="obj"))


def test_every_format_gives_the_same_mesh(tmp_path, ohda_command):
    for name in ("chair/a.ply", "Chairs/b.OBJ", "chair/c.glb", "door/d.ply", "Corner_Sofas/e.ply"):
        write_mesh(tmp_path / "meshes" / name)
    (tmp_path / "meshes/chair/._a.ply").write_text("what macOS leaves on a memory stick")
    status, _, err = ohda_command("data", "add", "furniture", "meshes")
    assert not status and "door/" in err
    for model in open_furniture().models()[0]:
        assert trimesh.Trimesh(*model.mesh).area == pytest.approx(chair().area)
    listing = json.loads(ohda_command("inspect", "furniture", "meshes", "--json")[1])
    assert listing["meshes"] == {"chair": 3, "corner sofa": 1}


def test_a_library_is_turned_sized_and_credited(tmp_path, ohda_command):
    write_library(tmp_path / "libraries/free.sh3f")
    ohda_command("data", "add", "furniture", "libraries")
    (model,), skipped = open_furniture().models()
    vertices = model.mesh.vertices
    assert model.group == "chair" and skipped.total() == 1
    np.testing.assert_allclose(np.ptp(vertices, axis=0), [0.4, 1.0, 0.5])
    assert vertices[vertices[:, 1] > 0.9, 2].max() < 0.1
    assert ohda_command("data", "credits")[1].splitlines()[1:] == [f"René\t{ATTRIBUTION}\t1"]


def test_without_furniture_the_credits_are_the_shipped_models(ohda_command):
    status, out, err = ohda_command("data", "credits")
    assert not status and out == SHIPPED_CREDITS.read_text("utf-8") and "shipped model's" in err
    with pytest.raises(OhdaError, match="sweethome3d-furniture"):
        open_furniture()


def test_the_folder_above_the_libraries_will_do_and_a_wrong_one_is_told_in_words(tmp_path, ohda_command):
    write_library(tmp_path / "share/sweethome3d/furniture/free.sh3f")
    assert "*.sh3f (libraries); GROUP/*.ply" in ohda_command("data", "add", "furniture", "share")[2]
    assert not ohda_command("data", "add", "furniture", "share/sweethome3d")[0]
    assert len(open_furniture().models()[0]) == 1


@pytest.mark.parametrize(
    "licence", ["", "Free Art License", "CC BY-NC 4.0", "CC-BY-SA", "Creative Commons Attribution-NoDerivs"]
)
def test_other_licences_are_left_out(licence, tmp_path, ohda_command):
    write_library(tmp_path / "libraries/other.sh3f", licence)
    status, _, err = ohda_command("data", "add", "furniture", "libraries")
    assert status and "CC0 or CC-BY" in err


@pytest.mark.parametrize("name", ["chair/a.ply", "chair/a.obj", "chair/a.glb", "a.sh3f"])
def test_a_damaged_file_is_named(name, tmp_path, ohda_command):
    path = tmp_path / "meshes" / name
    path.parent.mkdir(parents=True)
    path.write_text("something else")
    status, _, err = ohda_command("data", "add", "furniture", "meshes")
    assert status and str(path) in err and not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("name", "group"),
    [("Bedside table", "nightstand"), ("Desk lamp", "lamp"), ("Deck chair", None), ("Tablet", None)],
)
def test_names_are_read_as_a_whole(name, group):
    assert group_of(name) == group


def test_simplifying_keeps_the_surface():
    ball = trimesh.creation.icosphere(5)
    light = simplified(Mesh(ball.vertices, ball.faces))
    assert len(light.faces) <= MOST_FACES < len(ball.faces)
    assert trimesh.Trimesh(*light).area == pytest.approx(4 * np.pi, rel=0.02)


def test_a_mesh_is_stretched_to_its_piece_and_faces_forward():
    stock, dice = Stock([("chair", Mesh(chair().vertices, chair().faces))] * 8), Dice(0)
    pieces = [Piece(0.6, 0.5, 1.0, "chair") for _ in range(200)]
    filled = [piece for piece in pieces if stock.fill(piece, "dining chair", dice)]
    assert 90 < len(filled) < 140
    assert not any(stock.fill(Piece(0.5, 2, 0.9), "dining chair", dice) for _ in range(20))
    assert filled[0].surface.z == pytest.approx(0.5)

    plan = Plan((3, 3, 2.5), SOURCE, dice, notches={})
    plan.put(filled[0], Pose(0, 0, 0, 0))
    room = assemble("room", plan, 3000, np.random.default_rng(0))
    points = room.points[room.instance == 0]
    np.testing.assert_allclose(np.ptp(points, axis=0), [0.6, 0.5, 1.0], atol=1e-3)
    assert points[points[:, 2] > 0.55, 0].max() < -0.23


def test_groups_play_roles_of_the_catalogue():
    assert {role for roles in GROUPS.values() for role in roles} <= set(ROLES | lived_in.ROLES)


def test_the_stage_uses_registered_furniture_only_when_asked(params, tmp_path, ohda_command):
    def points(furniture):
        source = params.source.model_copy(update={"furniture": furniture})
        dataset = open_source(source, params.classes, 0, tmp_path)
        return sum(len(dataset.read(f"room{number}").scenes[0].points) for number in range(4))

    without = points(False)
    with pytest.raises(OhdaError, match="ohda data add furniture"):
        points(True)
    write_mesh(tmp_path / "meshes/chair/a.ply")
    ohda_command("data", "add", "furniture", "meshes")
    assert points(True) != without == points(False)
    (tmp_path / "meshes/chair/a.ply").write_text("edited")
    with pytest.raises(OhdaError, match="has changed"):
        points(True)
