import numpy as np
import pytest
import shapely

from ohda.augmentation.depth_image import render
from ohda.augmentation.single_view import scan_single_view
from ohda.datasets.generated import SimulatedScans
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.style import SOURCE
from ohda.geometry.cells import one_per_cell
from ohda.geometry.scene import FLOOR


def frames(room, flawless, count=6, radius=None, **changes):
    settings = flawless.single_view.model_copy(update={"pixels": 4000} | changes)
    return [scan_single_view(room, settings, np.random.default_rng(n), None, radius) for n in range(count)]


def test_a_sampled_square_renders_at_its_true_depth_and_no_wider():
    x, y = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 1600))
    points = np.column_stack([x, y, 2 + 0.8 * x])
    rays = np.stack(np.meshgrid(np.arange(80) - 39.5, np.arange(70) - 34.5), axis=-1) * 0.01
    depth, _ = render(points, np.zeros(len(points)), 0.03, rays, 0.01)

    true_depth = 2 / (1 - 0.8 * rays[..., 0])
    from_middle, hit = np.abs(rays * true_depth[..., None]).max(axis=-1), np.isfinite(depth)
    np.testing.assert_allclose(depth[hit], true_depth[hit])
    assert hit[from_middle < 0.48].mean() > 0.97  # the widest gaps between samples stay as pinholes
    assert not hit[from_middle > 0.5].any()


def test_the_camera_is_at_the_origin_facing_y_over_a_level_floor(room, flawless):
    for frame in frames(room, flawless, field_of_view=[60, 60], pitch=[0, 0], height=[1.3, 1.3]):
        x, y, z = frame.points.T
        assert frame.points.dtype == np.float32 and len(x) > 2000 and y.min() > 0
        assert np.degrees(np.abs(np.arctan2(x, y)).max()) == pytest.approx(30, abs=3)
        np.testing.assert_allclose(z[frame.instance == FLOOR], -1.3, atol=1e-4)


def test_boxes_stay_whole_around_their_points_and_keep_their_fronts(room, flawless, boxes_hold_their_points):
    for frame in frames(room, flawless):
        boxes_hold_their_points(frame)
        original = [np.abs(room.boxes.size - size).sum(axis=1).argmin() for size in frame.boxes.size]
        before = room.boxes[original]
        np.testing.assert_allclose(frame.boxes.size, before.size)
        # In each box's own axes, the others are where they were.
        places = [
            (plan[:, None] - plan) * np.exp(-1j * boxes.yaw)
            for boxes in (frame.boxes, before)
            for plan in [boxes.center[:, 0] + 1j * boxes.center[:, 1]]
        ]
        np.testing.assert_allclose(*places, atol=1e-9)


@pytest.mark.parametrize("radius", [None, 1000])
def test_nothing_is_seen_through_furniture(room, flawless, radius):
    blocked = []
    for frame in frames(room, flawless, radius=radius):
        along = frame.points[::10, None] * np.linspace(0, 1, 60)[:, None]
        through = np.zeros(len(along), bool)
        for corners in frame.boxes.corners():
            core = shapely.Polygon(corners[:4, :2]).buffer(-0.05)
            between = (along[..., 2] > corners[0, 2] + 0.05) & (along[..., 2] < corners[4, 2] - 0.05)
            through |= (between & shapely.contains_xy(core, along[..., 0], along[..., 1])).any(axis=1)
        blocked.append(through.mean())
    assert np.mean(blocked) < 0.01


def test_noise_lies_along_the_ray_and_grows_with_the_square_of_depth(room, flawless):
    (clean,), (noisy,) = (frames(room, flawless, 1, pitch=[0, 0], noise=[n, n]) for n in (0, 0.01))
    ahead = clean.points[:, 1]
    np.testing.assert_allclose(np.cross(clean.points, noisy.points), 0, atol=1e-4)
    assert ((noisy.points[:, 1] - ahead) / (ahead / 2) ** 2).std() == pytest.approx(0.01, rel=0.1)


def test_a_picture_of_the_sky_is_empty(room, flawless):
    (frame,) = frames(room, flawless, 1, pitch=[90, 90], field_of_view=[20, 20], reach=[1, 1])
    assert frame.points.shape == (0, 3)


@pytest.mark.parametrize("single", [False, True])
def test_the_simulated_target_has_oriented_boxes_from_either_scanner(params, single):
    settings = params.target.simulated
    view = settings.single_view.model_copy(update={"enabled": single})
    dataset = SimulatedScans(settings.model_copy(update={"single_view": view}), params.classes, "oriented", 0)
    scenes = [dataset.read(f"scan{number}").scenes[0] for number in range(3)]
    assert all((scene.points[:, 2].min() < -0.5) == single for scene in scenes)
    assert np.concatenate([scene.boxes.yaw for scene in scenes]).std() > 0.5


def test_frames_of_generated_rooms_measure_like_sun_rgbds(params, shared):
    def measures(points):
        points = np.random.default_rng(0).permutation(points)[:15_000]
        x, y, z = points.T
        angles = np.percentile([np.arctan2(x, y), np.arctan2(z, y)], [1, 99], axis=1).ravel()
        occupied = [len(one_per_cell(points, size)) for size in (0.03, 0.1)]
        return [*angles, *np.percentile(y, [1, 50, 99]), np.percentile(z, 1), *occupied]

    real = [
        measures(np.load(path)["pc"][:, :3]) for path in shared.glob("samples/sunrgbd/votenet/*/*_pc.npz")
    ]
    ours = [
        measures(
            scan_single_view(generate_room("room", SOURCE, 400, rng), params.vss.single_view, rng).points
        )
        for rng in np.random.default_rng(0).spawn(21)
    ]
    low, high = np.percentile(real, [10, 90], axis=0)
    assert ((low < np.median(ours, axis=0)) & (np.median(ours, axis=0) < high)).all()
