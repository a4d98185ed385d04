import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from ohda import OhdaError, find_frame, read_scan
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.style import SOURCE


@pytest.fixture(scope="module")
def room():
    return generate_room("room", SOURCE, 250, np.random.default_rng(1000)).points.astype(float)


def degrees(first, second):
    return np.degrees(np.arccos(min(np.dot(first, second), 1)))


def assert_found(points, turn, unit=1.0, tolerance=1.5, **hints):
    """`points` are upright and in metres, with the floor at 0."""
    frame = find_frame(turn.apply(points) / unit, **hints)
    axes = turn.inv().apply(frame.axes)
    assert frame.unit == unit and degrees(axes[2], [0, 0, 1]) < tolerance
    assert degrees(np.abs(axes[0]).max(), 1) < tolerance
    assert abs(turn.inv().apply(frame.origin)[2] * unit) < 0.1


@pytest.mark.parametrize("unit", [1, 0.01, 0.001, 0.3048])
def test_any_pose_and_unit_is_found_among_stray_points(room, unit):
    rng = np.random.default_rng(int(1 / unit))
    strays = [*rng.uniform(-15, 15, (len(room) // 30, 3)), [1e20, 0, 0], [np.nan, 0, 0]]
    assert_found(np.vstack([room, strays]), Rotation.random(rng=rng), unit)


def test_a_whole_floor(room):
    sides = np.ptp(room, axis=0) * [1, 1, 0] + [0.2, 0.2, 0]
    floor = np.vstack([room + sides * [x, y, 0] for x in range(6) for y in range(4)])
    assert_found(floor, Rotation.from_euler("xz", [-80, 20], degrees=True), 0.001, tolerance=0.3)


def test_an_empty_cube_needs_up_and_its_tilt_is_still_found():
    cube = trimesh.sample.sample_surface(trimesh.creation.box([2.5] * 3), 20_000, seed=0)[0] + [0, 0, 1.25]
    turn = Rotation.from_euler("zx", [45, 110], degrees=True)
    with pytest.raises(OhdaError, match="Pass --up"):
        find_frame(turn.apply(cube))
    assert_found(cube, turn, up="-y")


@pytest.mark.parametrize("unit", [8, 0.1])
def test_a_scan_in_no_usual_unit_needs_one(room, unit):
    with pytest.raises(OhdaError, match="Pass --unit"):
        find_frame(room / unit)
    assert find_frame(room / unit, unit=str(unit)).unit == unit


def test_a_room_with_a_ceiling_at_half_size_is_not_taken_for_a_low_scan(room):
    closed = np.vstack([room, room[room[:, 2] < 0.03] + [0, 0, room[:, 2].max()]])
    assert find_frame(closed).unit == 1
    with pytest.raises(OhdaError, match="Pass --unit"):
        find_frame(closed / 2)


@pytest.mark.parametrize(
    ("spoil", "hints", "message"),
    [
        (lambda room: room[:500], {}, "too sparse"),
        (lambda room: room * np.nan, {}, "too sparse"),
        (lambda room: room * 0, {}, "one spot"),
        (lambda room: (room + 4e6).astype(np.float32), {}, "32-bit"),
        (lambda room: np.random.default_rng(0).random(room.shape), {}, "no flat surface"),
        (lambda room: np.vstack([room, room + np.array([0, 0, 3])]), {}, "second storey|Pass --up"),
        (lambda room: np.vstack([room, room + np.array([0, 0, 3])]), {"up": "z"}, "second storey"),
        (lambda room: room, {"unit": "mm"}, "Check --up and --unit"),
        (lambda room: room * 100, {"as_is": True}, "Leave out --as-is"),
    ],
)
def test_what_would_give_a_wrong_answer_is_refused(room, spoil, hints, message):
    with pytest.raises(OhdaError, match=message):
        find_frame(spoil(room), **hints)


def test_scannet_under_random_rotations(shared):
    rng, files = np.random.default_rng(0), sorted(shared.glob("samples/scannet/votenet/*_vert.npy"))
    assert len(files) == 18
    for file in files:  # the floors of some lean by 3° in ScanNet's own alignment
        assert_found(np.load(file)[:, :3], Rotation.random(rng=rng), tolerance=3.5)


def test_sunrgbd_frames(shared):
    frames = [find_frame(np.load(file)["pc"]) for file in shared.glob("samples/sunrgbd/votenet/*/*_pc.npz")]
    assert len(frames) == 15
    assert all(frame.unit == 1 and degrees(frame.axes[2], [0, 0, 1]) < 3.5 for frame in frames)


def test_real_files(shared):
    ups = {
        "capture0001.pcd": "-Y",
        "input_pc_sunrgbd.ply": "+Z",
        "polycam_room.glb": "+Y",
        "redkitchen_000.ply": "-Y",
        "room_scan1.pcd": "+Z",
    }
    for name, up in ups.items():
        assert str(find_frame(read_scan(shared / "samples/scans" / name))).startswith(f"metres, {up} up")
