import csv
import json
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import trimesh

from ohda.datasets.layouts import SCANNET, recognise
from ohda.datasets.scannet import facts
from ohda.datasets.scannet.reader import ScanNetReader
from ohda.datasets.scannet.scans import TEST_SCANS
from ohda.runtime.errors import OhdaError
from stages.prepare_target import _splits

CLASSES = list(facts.NYU40_IDS)
SCAN = "scene0000_00"

# Raw label, NYU40 id, mmdetection3d's index, centre and size. Each object is a lattice of 64 points.
OBJECTS = [
    ("couch", 6, 3, [1, 1, 0.4, 0.25, 0.2, 0.15]),
    ("nightstand", 32, None, [-1, 0, 0.3, 0.2, 0.2, 0.25]),
    ("toilet", 33, 14, [0, -1, 0.3, 0.2, 0.2, 0.2]),
    ("office chair", 5, 2, [0, 2, 0.5, 0.1, 0.2, 0.25]),
]
EXPECTED = {"sofa": OBJECTS[0][3], "nightstand": OBJECTS[1][3], "chair": OBJECTS[3][3]}
LATTICE = np.array(list(product(np.linspace(-0.5, 0.5, 4), repeat=3)))
ALIGNED = np.concatenate([box[:3] + LATTICE * box[3:] for *_, box in OBJECTS])
MATRIX = np.array([[0.8, 0.6, 0, -5], [-0.6, 0.8, 0, -3], [0, 0, 1, -0.1], [0, 0, 0, 1]])
UNALIGNED = (ALIGNED - MATRIX[:3, 3]) @ MATRIX[:3, :3]
INSTANCE = np.repeat(np.arange(1, 5), 64)
SEMANTIC = np.repeat([nyu40_id for _, nyu40_id, _, _ in OBJECTS], 64)
STORED = [one for one in OBJECTS if one[2] is not None]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def with_colours(points):
    return np.column_stack([points, np.zeros_like(points)]).astype(np.float32)


def write_raw(root, scan=SCAN, copies=1, points=UNALIGNED):
    base = root / "scans" / scan
    groups = [{"label": label, "segments": [10 * i]} for i, (label, *_) in enumerate(OBJECTS, start=1)]
    put(base / f"{scan}.txt", f"axisAlignment = {' '.join(map(str, MATRIX.ravel()))}\nsceneType = Office\n")
    put(base / f"{scan}_vh_clean_2.ply", trimesh.PointCloud(points).export(file_type="ply"))
    put(base / f"{scan}_vh_clean_2.0.010000.segs.json", json.dumps({"segIndices": (10 * INSTANCE).tolist()}))
    put(base / f"{scan}.aggregation.json", json.dumps({"segGroups": groups * copies}))


def write_votenet(root, scan=SCAN, copies=1, points=ALIGNED):
    boxes = [[*box, nyu40_id] for _, nyu40_id, _, box in STORED] * copies
    arrays = {"vert": with_colours(points), "bbox": boxes, "sem_label": SEMANTIC, "ins_label": INSTANCE}
    for name, array in arrays.items():
        np.save(root / f"{scan}_{name}.npy", array)


def write_bins(root, scan, points):
    put(root / f"points/{scan}.bin", with_colours(points).tobytes())
    put(root / f"semantic_mask/{scan}.bin", SEMANTIC.tobytes())
    put(root / f"instance_mask/{scan}.bin", INSTANCE.tobytes())


def write_new_infos(root, scan=SCAN, copies=1, points=UNALIGNED):
    write_bins(root, scan, points)
    entry = {
        "lidar_points": {"lidar_path": f"{scan}.bin"},
        "axis_align_matrix": MATRIX.tolist(),
        "instances": [{"bbox_3d": box, "bbox_label_3d": index} for _, _, index, box in STORED] * copies,
    }
    put(root / f"scannet_infos_{scan}.pkl", pickle.dumps({"metainfo": {}, "data_list": [entry]}))


def write_old_infos(root, scan=SCAN, copies=1, points=ALIGNED):
    write_bins(root, scan, points)
    annos = {
        "gt_num": np.int64(len(STORED) * copies),
        "class": np.array([index for _, _, index, _ in STORED] * copies),
        "gt_boxes_upright_depth": np.array([box for *_, box in STORED] * copies),
    }
    entry = {"pts_path": f"points/{scan}.bin", "annos": annos}
    put(root / f"scannet_infos_{scan}.pkl", pickle.dumps([entry], protocol=2))


every_layout = pytest.mark.parametrize("write", [write_raw, write_votenet, write_new_infos, write_old_infos])


def scans_in(path):
    layout, folder = recognise("scannet", SCANNET, path)
    return layout.contents(folder)


def read(path, classes=CLASSES):
    return ScanNetReader(scans_in(path), classes).read(SCAN)


def remove(root, pattern):
    for path in list(root.glob(pattern)):
        path.unlink()


@every_layout
def test_every_layout_gives_aligned_points_and_the_same_boxes(tmp_path, write, capsys):
    write(tmp_path)
    reading = read(tmp_path)
    (scene,) = reading.scenes
    assert scene.id == SCAN and not reading.skipped and not capsys.readouterr().err
    assert scene.points == pytest.approx(ALIGNED, abs=1e-5)
    assert sorted(scene.boxes.label) == sorted(EXPECTED)
    for label, row in zip(scene.boxes.label, scene.boxes.array, strict=True):
        assert row == pytest.approx([*EXPECTED[label], 0], abs=1e-5)


@every_layout
def test_only_asked_classes_are_kept_and_doubles_count_once(tmp_path, write, capsys):
    write(tmp_path, copies=2)
    reading = read(tmp_path, ["sofa", "piano"])
    assert list(reading.scenes[0].boxes.label) == ["sofa"]
    assert reading.skipped == {"objects listed twice": 1}
    assert "no labels for piano" in capsys.readouterr().err


@every_layout
def test_non_finite_points_are_dropped_and_counted(tmp_path, write):
    points = write.__defaults__[-1].copy()
    points[64, 0], points[65, 2] = np.nan, np.inf
    write(tmp_path, points=points)
    reading = read(tmp_path)
    assert reading.skipped == {"points that are not finite": 2}
    assert len(reading.scenes[0].points) == len(points) - 2
    assert np.isfinite(reading.scenes[0].boxes.array).all()


def test_naming_a_part_of_the_dataset_reads_all_of_it_and_says_so(tmp_path, capsys):
    write_new_infos(tmp_path)
    assert scans_in(tmp_path / "points").items == [SCAN]
    assert f"points is only a part of the dataset, so all of {tmp_path} is read" in capsys.readouterr().err


@pytest.mark.parametrize(("scan", "lacking"), [(SCAN, "validation"), ("scene0011_00", "training")])
def test_a_folder_with_one_split_needs_val_all(tmp_path, params, scan, lacking):
    write_votenet(tmp_path, scan)
    reader = ScanNetReader(scans_in(tmp_path), CLASSES)
    with pytest.raises(OhdaError, match=f"no {lacking} scan.*target.val: all"):
        _splits(reader, params.target)
    assert _splits(reader, params.target.model_copy(update={"val": "all"})) == {"train": [scan]}


@every_layout
def test_rescans_of_validation_rooms_are_for_validation(tmp_path, write):
    for scan in ("scene0011_01", SCAN, "scene0011_00"):
        write(tmp_path, scan)
    reader = pickle.loads(pickle.dumps(ScanNetReader(scans_in(tmp_path), CLASSES)))
    assert reader.items() == {"train": [SCAN], "val": ["scene0011_00", "scene0011_01"]}


@every_layout
@pytest.mark.parametrize("damage", ["empty", "cut", "cut on a row"])
def test_each_damaged_file_is_named(tmp_path, write, damage):
    write(tmp_path)
    for path in [path for path in tmp_path.rglob("*") if path.is_file()]:
        whole = path.read_bytes()
        path.write_bytes(whole[: {"empty": 0, "cut": len(whole) // 2 - 1, "cut on a row": 48}[damage]])
        with pytest.raises(OhdaError, match=f"{path}.* (is empty|cut short).* again"):
            read(tmp_path)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (write_raw, f"scans/{SCAN}/{SCAN}.aggregation.json"),
        (write_votenet, f"{SCAN}_vert.npy"),
        (write_votenet, f"{SCAN}_ins_label.npy"),
        (write_new_infos, f"semantic_mask/{SCAN}.bin"),
    ],
)
def test_a_missing_file_is_named(tmp_path, write, name):
    write(tmp_path)
    write(tmp_path, "scene0001_00")
    remove(tmp_path, name)
    with pytest.raises(OhdaError, match=f"{name} is missing"):
        read(tmp_path)


@pytest.mark.parametrize(("write", "masks"), [(write_new_infos, "*_mask/*"), (write_votenet, "*_label.npy")])
def test_without_masks_it_says_that_nightstands_are_lacking(tmp_path, write, masks, capsys):
    write(tmp_path)
    remove(tmp_path, masks)
    assert sorted(read(tmp_path).scenes[0].boxes.label) == ["chair", "sofa"]
    assert "no nightstands in 1 of 1 scans" in capsys.readouterr().err
    read(tmp_path, ["sofa"])
    assert not capsys.readouterr().err


def test_without_masks_a_cut_mesh_is_told_from_a_subsample(tmp_path):
    write_new_infos(tmp_path, points=UNALIGNED[:128])
    remove(tmp_path, "*_mask/*")
    with pytest.raises(OhdaError, match=r"\.bin has no points in 2 of its 3 boxes: it is cut short"):
        read(tmp_path)
    put(tmp_path / f"points/{SCAN}.bin", with_colours(UNALIGNED[[0, 70, 1, 71]]).tobytes())
    assert len(read(tmp_path).scenes[0].points) == 4


def test_points_that_are_aligned_already_are_not_aligned_twice(tmp_path):
    write_new_infos(tmp_path, points=ALIGNED)
    assert read(tmp_path).scenes[0].points == pytest.approx(ALIGNED, abs=1e-5)


def test_infos_and_points_that_lack_each_other_are_counted(tmp_path):
    for scan in (SCAN, "scene0001_00", "scene0002_00"):
        write_new_infos(tmp_path, scan)
    remove(tmp_path, "points/scene0001_00.bin")
    remove(tmp_path, "scannet_infos_scene0002_00.pkl")
    scans = scans_in(tmp_path / "points")
    assert scans.items == [SCAN]
    assert list(scans.skipped.values()) == [1, 1]


def test_old_infos_may_have_no_boxes_and_cannot_lead_outside(tmp_path):
    write_bins(tmp_path / "data", SCAN, ALIGNED)
    put(tmp_path / f"{SCAN}.bin", b"not the dataset's")
    entry = {"pts_path": f"../{SCAN}.bin", "annos": {"gt_num": 0}}
    put(tmp_path / "data/scannet_infos_train.pkl", pickle.dumps([entry]))
    (scene,) = read(tmp_path / "data", ["sofa"]).scenes
    assert (len(scene.points), len(scene.boxes)) == (len(ALIGNED), 0)


def test_test_scans_are_left_out_and_counted(tmp_path):
    put(tmp_path / "scans/scene0707_00/scene0707_00.txt", "colorHeight = 968\n")
    put(tmp_path / "scans_test/scene0708_00/scene0708_00.txt", "colorHeight = 968\n")
    with pytest.raises(OhdaError, match="no scan with both points and labels"):
        scans_in(tmp_path)
    write_raw(tmp_path)
    scans = scans_in(tmp_path)
    assert (scans.items, scans.skipped) == ([SCAN], {TEST_SCANS: 2})


def test_a_release_without_alignment_is_refused(tmp_path):
    write_raw(tmp_path)
    put(tmp_path / f"scans/{SCAN}/{SCAN}.txt", "colorHeight = 968\n")
    with pytest.raises(OhdaError, match=r"no axisAlignment.*Download ScanNet v2"):
        read(tmp_path)


def test_objects_of_another_mesh_are_refused(tmp_path):
    write_raw(tmp_path)
    groups = [{"label": "bed", "segments": [7]}]
    put(tmp_path / f"scans/{SCAN}/{SCAN}.aggregation.json", json.dumps({"segGroups": groups}))
    with pytest.raises(OhdaError, match="different meshes"):
        read(tmp_path)


def test_pickles_may_hold_only_plain_data(tmp_path):
    write_new_infos(tmp_path)
    put(tmp_path / "scannet_infos_val.pkl", pickle.dumps(Fraction(1, 2)))
    with pytest.raises(OhdaError, match=r"asks to run fractions\.Fraction"):
        read(tmp_path)


@pytest.mark.parametrize(
    "boxes", [np.array([Fraction(1, 2)]), np.zeros((2, 8)), np.full((1, 7), np.nan), np.full((1, 7), -1)]
)
def test_arrays_that_are_not_boxes_are_refused(tmp_path, boxes):
    write_votenet(tmp_path)
    np.save(tmp_path / f"{SCAN}_bbox.npy", boxes)
    with pytest.raises(OhdaError, match=r"_bbox\.npy is .*not an array of boxes"):
        read(tmp_path)


def test_real_layouts_agree(shared, capsys):
    def boxes(layout):
        found = read(shared / "samples/scannet" / layout).scenes[0].boxes
        return found[np.lexsort((found.center[:, 0], found.label))]

    raw, votenet = boxes("raw"), boxes("votenet")
    stored = raw.label != "nightstand"
    assert list(raw.label) == list(votenet.label) and np.count_nonzero(~stored) == 2
    assert votenet.array[stored] == pytest.approx(raw.array[stored], abs=1e-5)
    assert votenet.array == pytest.approx(raw.array, abs=0.02)
    assert boxes("mmdet3d").array == pytest.approx(raw.array[stored], abs=1e-5)
    assert "no nightstands" in capsys.readouterr().err
    assert np.abs(read(shared / "samples/scannet/mmdet3d_tiny").scenes[0].points).max() < 3.7
    with pytest.raises(OhdaError, match="ScanNet v1"):
        boxes("raw_v1")


def test_shipped_facts_match_the_official_tables(shared):
    meta = shared / "samples/scannet/meta"
    rows = list(
        csv.DictReader((meta / "scannetv2-labels.combined.tsv").read_text().splitlines(), delimiter="\t")
    )
    for label, nyu40_id in facts.NYU40_IDS.items():
        official = {row["raw_category"] for row in rows if row["nyu40id"] == str(nyu40_id)}
        assert set(facts.RAW_LABELS[label]) == official
    for split in ("train", "val", "test"):
        scans = (meta / f"scannetv2_{split}.txt").read_text().split()
        found = {(facts.is_validation(scan), facts.is_test(scan)) for scan in scans}
        assert found == {(split == "val", split == "test")}
