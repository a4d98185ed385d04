import numpy as np
import pytest
import shapely

from ohda.geometry.boxes import Boxes
from ohda.report.palette import class_colour
from ohda.report.picture import EDGES, Picture
from ohda.report.raster import draw_image


@pytest.fixture(scope="module")
def shell():
    """The six sides of a room of 4 by 5 by 2.5 m, with a corner at (100, 200, 3)."""
    rng = np.random.default_rng(0)
    points = rng.random((30_000, 3))
    points[np.arange(len(points)), rng.integers(3, size=len(points))] = rng.integers(2, size=len(points))
    return points * [4, 5, 2.5] + [100, 200, 3]


def test_edges_join_neighbouring_corners_once():
    corners = Boxes.of([0, 0, 0, 1, 2, 3, 0.4], ["bed"]).corners()[0]
    lengths = np.linalg.norm(corners[EDGES[:, 0]] - corners[EDGES[:, 1]], axis=1)
    assert len({frozenset(pair) for pair in EDGES}) == 12
    assert sorted(lengths) == pytest.approx([1] * 4 + [2] * 4 + [3] * 4)


def test_the_ceiling_beams_and_strays_are_left_out_and_the_walls_stay(shell):
    beam = np.random.default_rng(1).random((500, 3)) * [0, 5, 0.4] + [102, 200, 5.1]
    points = Picture.of(np.vstack([shell, beam, [[900, 200, 3], [100, 200, -50]]]), 10**6).points
    inner = (np.abs(points[:, :2]) < [1.7, 2.2]).all(axis=1)
    assert inner.any() and np.abs(points[inner, 2]).max() < 0.01
    assert np.ptp(points, axis=0) == pytest.approx([4, 5, 2.5], abs=0.05)
    assert len(Picture.of(shell, 10**6, open_top=False).points) == len(shell)


def test_points_take_the_colour_of_the_smallest_box_around_them():
    scan = np.random.default_rng(0).random((5000, 3)) * [4, 4, 1.5]
    boxes = Boxes.of([[2, 2, 1, 1, 0.5, 3, 0.5], [2, 2, 1, 3, 1.5, 3, -1]], ["chair", "bed"])
    picture = Picture.of(scan, 10**6).with_boxes(boxes)
    assert boxes.center[0].tolist() == [2, 2, 1]
    places = shapely.points(picture.points[:, :2] + picture.origin[:2])
    chair, bed = (shapely.distance(shapely.Polygon(corners[:4, :2]), places) for corners in boxes.corners())
    clear = (picture.points[:, 2] > 0.05) & ((chair == 0) | (chair > 0.03)) & ((bed == 0) | (bed > 0.03))
    expected = np.where(chair == 0, 2, np.where(bed == 0, 1, 0))
    assert set(expected[clear]) == {0, 1, 2}
    np.testing.assert_array_equal(picture.paints()[1][clear], expected[clear])


def test_an_image_shows_a_box_behind_the_near_walls_and_is_not_mirrored(shell):
    # The camera is on the side of low X and Y, so high X is to its right.
    boxes = Boxes.of(
        [[103.5, 200.5, 3.4, 0.6, 0.6, 0.7, 0], [100.5, 204.5, 3.4, 0.6, 0.6, 0.7, 0]], ["desk", "door"]
    )
    image = np.asarray(draw_image(Picture.of(shell, 10**6).with_boxes(boxes), (400, 300), captions=False))
    desk, door = (
        np.nonzero(np.abs(image - 0.9 * np.array(class_colour(name))).max(axis=2) < 12)[1]
        for name in boxes.label
    )
    assert min(len(desk), len(door)) > 150 and door.max() < 150 < 250 < desk.min()
