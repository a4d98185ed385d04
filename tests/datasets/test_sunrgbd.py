"""One worked frame, written in each layout by that layout's own conventions; then the real samples."""

import json
import os
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from ohda.datasets.layouts import SUNRGBD, recognise
from ohda.datasets.registry import open_sunrgbd, register
from ohda.datasets.sunrgbd.depth import depth_points
from ohda.datasets.sunrgbd.facts import CLASSES, is_validation
from ohda.datasets.sunrgbd.reader import SunRgbdReader
from ohda.datasets.sunrgbd.yaw_sign import settled_sign, yaw_votes
from ohda.geometry.boxes import Boxes
from ohda.params.sunrgbd import SunRgbd
from ohda.runtime.errors import OhdaError

FRAME = "000001"
NAMES, INDICES = ["bed", "night_stand", "toilet"], [0, 7, 4]
ROWS = np.array(
    [
        [0.2, 3, -0.8, 2, 1.6, 0.8, -1.1],
        [-1.4, 3.5, -0.9, 0.4, 0.6, 0.6, -1.1],
        [2, 2, -0.8, 0.7, 0.4, 0.8, 2.7],
    ]
)
INTRINSICS = np.array([[20.0, 0, 16], [0, 22, 12], [0, 0, 1]])
TILT = Rotation.from_euler("xy", [-40, 3], degrees=True).as_matrix()
CAMERA_HEIGHT = 1.2


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    for name in ("DVC_ROOT", "OHDA_DATA_SUNRGBD"):
        monkeypatch.delenv(name, raising=False)


def new(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def cloud():
    """Points on the boxes' sides, with colours."""
    rng, corners = np.random.default_rng(0), Boxes.of(ROWS, NAMES).corners()
    sides = [(box[n], box[(n + 1) % 4], box[n + 4]) for box in corners for n in range(4)]
    points = np.concatenate([a + rng.random((200, 2)) @ [b - a, c - a] for a, b, c in sides])
    return np.pad(points, ((0, 0), (0, 3))).astype(np.float32)


def toolbox_objects(rows):
    for name, (*centre, length, width, height, yaw) in zip(NAMES, rows, strict=True):
        yield name, centre, [width / 2, length / 2, height / 2], [np.cos(yaw), np.sin(yaw), 0]


def write_floor_image(path):
    v, u = np.mgrid[1:25, 1:33]
    rays = np.stack([(u - 16) / 20, np.ones(u.shape), (12 - v) / 22], axis=-1) @ TILT.T
    millimetres = np.round(-1000 * CAMERA_HEIGHT / rays[..., 2]).astype(np.uint16)
    millimetres[0] = 0
    Image.fromarray(millimetres << 3).save(new(path))


def struct(records):
    """A MATLAB struct array of one row, or [] as MATLAB has it for none."""
    if not records:
        return np.zeros((0, 0))
    array = np.empty((1, len(records)), [(key, object) for key in records[0]])
    array[0] = [tuple(record.values()) for record in records]
    return array


def metadata_record(folder, rows):
    objects = [
        {"basis": np.eye(3), "coeffs": np.multiply(coeffs, [-1, 1, 1]), "centroid": centre}
        | {"classname": name, "orientation": front}
        for name, centre, coeffs, front in (toolbox_objects(rows) if len(rows) else ())
    ]
    return {
        "sequenceName": f"SUNRGBD/{folder}",
        "Rtilt": TILT,
        "K": INTRINSICS,
        "depthpath": f"/n/fs/sun3d/data/SUNRGBD/{folder}//depth/0001.png",
        "groundtruth3DBB": struct(objects),
    }


def write_official(root, version="v1", rows=ROWS):
    folders = ["kv2/kinect2data/first", "xtion/sun3ddata/hotel/room/second", "kv1/NYUdata/absent"]
    for folder in folders[:2]:
        write_floor_image(root / "SUNRGBD" / folder / "depth/0001.png")
    records = [metadata_record(folder, some) for folder, some in zip(folders, [rows, [], rows], strict=True)]
    name = "SUNRGBDtoolbox/Metadata/SUNRGBDMeta.mat" if version == "v1" else "SUNRGBDMeta3DBB_v2.mat"
    savemat(new(root / name), {"SUNRGBDMeta": struct(records)}, do_compression=True)


def write_matlab(root, version="v1", rows=ROWS):
    savemat(new(root / f"sunrgbd_trainval/depth/{FRAME}.mat"), {"instance": cloud()})
    lines = [
        " ".join([name, "5.7e+02 1 2 3", *map(str, [*centre, *coeffs, *front[:2]])])
        for name, centre, coeffs, front in toolbox_objects(rows)
    ]
    folder = "label_v1" if version == "v1" else "label"
    new(root / f"sunrgbd_trainval/{folder}/{FRAME}.txt").write_text("\n".join([*lines, "lamp" + " 1" * 12]))


def write_votenet(root, version="v1", rows=ROWS):
    stem = new(root / f"sunrgbd_pc_bbox_votes_50k_{version}_val" / FRAME)
    np.savez_compressed(f"{stem}_pc.npz", pc=cloud())
    np.save(f"{stem}_bbox.npy", np.column_stack([rows[:, :3], rows[:, 3:6] / 2, -rows[:, 6], INDICES]))


def write_mmdet3d(root):
    cloud().tofile(new(root / f"points/{FRAME}.bin"))
    instances = [{"bbox_3d": list(row), "bbox_label_3d": n} for row, n in zip(ROWS, INDICES, strict=True)]
    entry = {"lidar_points": {"lidar_path": f"{FRAME}.bin"}, "instances": instances}
    (root / "sunrgbd_infos_val.pkl").write_bytes(pickle.dumps({"metainfo": {}, "data_list": [entry]}))


def write_mmdet3d_list(root, sign=-1, count=3):
    cloud().tofile(new(root / f"points/{FRAME}.bin"))
    rows = ROWS[:count] * [1, 1, 1, 1, 1, 1, sign]
    annos = {"gt_num": count, "class": np.array(INDICES[:count]), "gt_boxes_upright_depth": rows}
    entries = [
        {"pts_path": f"points/{FRAME}.bin", "annos": annos},
        {"pts_path": "points/000002.bin", "annos": {"gt_num": 0}},
    ]
    (root / "sunrgbd_infos_old.pkl").write_bytes(pickle.dumps(entries))


def frames_at(path):
    layout, folder = recognise("sunrgbd", SUNRGBD, path)
    return layout.contents(folder)


def scene_at(path, frame=FRAME, labels="auto", yaw="auto"):
    return SunRgbdReader(frames_at(path), SunRgbd(labels=labels, yaw=yaw), CLASSES).read(frame).scenes[0]


VERSIONED = [write_official, write_matlab, write_votenet]
WRITERS = [*VERSIONED, write_mmdet3d, write_mmdet3d_list]


@pytest.mark.parametrize("write", WRITERS)
def test_every_layout_registers_and_gives_the_same_boxes(tmp_path, write):
    write(tmp_path / "sun")
    register("sunrgbd", tmp_path / "sun")
    dataset = open_sunrgbd(SunRgbd(labels="auto", yaw="auto"), CLASSES)
    assert dataset.items()["val"][0] == FRAME
    boxes = dataset.read(FRAME).scenes[0].boxes
    assert list(boxes.label) == ["bed", "nightstand"]
    np.testing.assert_allclose(boxes.array, ROWS[:2])


@pytest.mark.parametrize("write", VERSIONED)
def test_params_choose_among_the_registered_label_versions(tmp_path, write):
    write(tmp_path / "sun", "v2", ROWS + 0.1)
    np.testing.assert_allclose(scene_at(tmp_path / "sun").boxes.array, ROWS[:2] + 0.1)
    with pytest.raises(OhdaError, match=r"target\.sunrgbd\.labels asks for v1"):
        scene_at(tmp_path / "sun", labels="v1")
    write(tmp_path / "sun", "v1")
    register("sunrgbd", tmp_path / "sun")
    for labels, shift in [("auto", 0), ("v1", 0), ("v2", 0.1)]:
        scene = open_sunrgbd(SunRgbd(labels=labels, yaw="auto"), CLASSES).read(FRAME).scenes[0]
        np.testing.assert_allclose(scene.boxes.array, ROWS[:2] + shift)


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_cut_short_is_named(tmp_path, write):
    write(tmp_path / "sun")
    for name in register("sunrgbd", tmp_path / "sun").files:
        content = (path := next(tmp_path.glob(f"sun/**/{name}"))).read_bytes()
        os.truncate(path, len(content) // 2 - 11)
        with pytest.raises(OhdaError, match=f"{name} is cut short"):
            register("sunrgbd", tmp_path / "sun")
        path.write_bytes(content)


@pytest.mark.parametrize(("write", "absent"), [(write_official, "000003"), (write_mmdet3d_list, "000002")])
def test_an_unreadable_frame_is_not_counted_again_as_absent(tmp_path, write, absent):
    write(tmp_path)
    layout, folder = recognise("sunrgbd", SUNRGBD, tmp_path)
    assert layout.contents(folder).skipped.total() == 1
    assert not layout.contents(replace(folder, unreadable=frozenset([absent]))).skipped


def test_official_frames_are_levelled_and_absent_ones_counted(tmp_path):
    write_official(tmp_path)
    scene = scene_at(tmp_path / "SUNRGBD", "000002")
    assert (len(scene.points), len(scene.boxes)) == (23 * 32, 0)
    np.testing.assert_allclose(scene.points[:, 2], -CAMERA_HEIGHT, atol=1e-3)
    assert frames_at(tmp_path).skipped == {"frames that the metadata lists but SUNRGBD/ lacks": 1}
    shutil.rmtree(tmp_path / "SUNRGBDtoolbox")
    with pytest.raises(OhdaError, match=r"not their labels.*SUNRGBDtoolbox\.zip"):
        frames_at(tmp_path)


def test_depths_are_rotated_by_three_bits_and_clamped(tmp_path):
    # 1.5 m, no depth, and 8.292 m, whose highest bit wraps round.
    Image.fromarray(np.array([[1500 << 3, 0, 100 << 3 | 1]], np.uint16)).save(tmp_path / "depth.png")
    points = depth_points((tmp_path / "depth.png").read_bytes(), INTRINSICS, np.eye(3))
    np.testing.assert_allclose(points, [[-15 / 20 * 1.5, 1.5, 0.75], [-13 / 20 * 8, 8, 4]])


def test_a_matlab_frame_may_have_no_objects_but_not_no_label_file(tmp_path):
    write_matlab(tmp_path)
    labels = tmp_path / f"sunrgbd_trainval/label_v1/{FRAME}.txt"
    labels.write_text("")
    assert f"label_v1/{FRAME}.txt" in register("sunrgbd", tmp_path).files
    assert not len(scene_at(tmp_path).boxes)
    labels.rename(labels.with_stem("000002"))
    with pytest.raises(OhdaError, match=rf"{FRAME}\.txt is missing"):
        scene_at(tmp_path)


@pytest.mark.parametrize(("sign", "yaw"), [(1, "counterclockwise"), (-1, "clockwise")])
def test_an_unrecorded_yaw_sign_is_measured_or_must_be_stated(tmp_path, sign, yaw):
    write_mmdet3d_list(tmp_path, sign)
    np.testing.assert_allclose(scene_at(tmp_path).boxes.array, ROWS[:2])
    write_mmdet3d_list(tmp_path, sign, count=1)
    with pytest.raises(OhdaError, match=r"old\.pkl does not record.*target\.sunrgbd\.yaw"):
        scene_at(tmp_path)
    np.testing.assert_allclose(scene_at(tmp_path, yaw=yaw).boxes.array, ROWS[:1])


def test_the_sign_follows_a_clear_majority_and_no_narrow_one():
    assert settled_sign([-0.8] * 40 + [1.0] * 5) == -1
    assert settled_sign([1.0] * 60 + [-1.0] * 40) is None


def test_infos_that_disagree_about_a_frame_are_refused(tmp_path):
    write_mmdet3d(tmp_path)
    write_mmdet3d_list(tmp_path)
    np.testing.assert_allclose(scene_at(tmp_path).boxes.array, ROWS[:2])
    with pytest.raises(OhdaError, match=f"different boxes for frame {FRAME}"):
        scene_at(tmp_path, yaw="counterclockwise")


@pytest.fixture(scope="module")
def samples(shared):
    return shared / "samples/sunrgbd"


def test_the_split_is_the_official_one(samples):
    assert all(map(is_validation, (samples / "meta/val.txt").read_text().split()))
    assert not any(map(is_validation, (samples / "meta/train.txt").read_text().split()))


@pytest.mark.parametrize("frame", ["000001", "000002"])
def test_the_matlab_export_agrees_with_votenets(samples, frame):
    exported, stored = (frames_at(samples / name).boxes(frame, "v1") for name in ("matlab_export", "votenet"))
    assert len(stored) > 1 and list(exported.label) == list(stored.label)
    np.testing.assert_allclose(exported.array, stored.array, atol=1e-9)


def test_boxes_hold_the_points_that_the_vote_masks_mark_and_settle_their_sign(samples):
    frames, votes = frames_at(samples / "votenet"), []
    for frame in frames.items:
        points, boxes = frames.points(frame, "v1"), frames.boxes(frame, "v1")
        inside = np.zeros(len(points), bool)
        for corners in boxes.corners():
            between = (points[:, 2] >= corners[0, 2]) & (points[:, 2] <= corners[4, 2])
            inside |= between & shapely.contains_xy(shapely.Polygon(corners[:4, :2]), *points[:, :2].T)
        marked = np.load(next(samples.glob(f"votenet/*/{frame}_votes.npz")))["point_votes"][:, 0] == 1
        assert np.array_equal(inside, marked)
        votes += yaw_votes(points, boxes)
    assert len(votes) == 24 and settled_sign(votes) == 1 and min(votes) > -0.2


def test_the_two_info_files_of_one_frame_agree(samples, tmp_path):
    boxes = []
    for infos in samples.glob("mmdet3d/*.pkl"):
        shutil.copy(infos, new(tmp_path / infos.stem / "sunrgbd_infos_val.pkl"))
        (tmp_path / infos.stem / "points").symlink_to(samples / "mmdet3d/points")
        boxes.append(scene_at(tmp_path / infos.stem, "000017").boxes)
    assert len(boxes[0]) == 2
    np.testing.assert_allclose(boxes[0].array, boxes[1].array, atol=1e-6)


def test_real_official_frames_have_level_floors(samples, ohda_command):
    scenes = json.loads(ohda_command("inspect", "sunrgbd", samples / "official_frames", "--json")[1])[
        "scenes"
    ]
    assert len(scenes) == 2
    for described in scenes:
        points = scene_at(samples / "official_frames", described["id"]).points.astype(float)
        floor = points[points[:, 2] < np.percentile(points[:, 2], 1) + 0.03]
        for _ in range(3):  # shed the feet of walls and furniture
            plane = np.linalg.lstsq(np.insert(floor[:, :2], 2, 1, axis=1), floor[:, 2])[0]
            floor = points[np.abs(points[:, :2] @ plane[:2] + plane[2] - points[:, 2]) < 0.015]
        assert len(floor) > 0.03 * len(points)
        assert np.degrees(np.hypot(*plane[:2])) < 3 and -1.7 < plane[2] < -0.8
