import numpy as np
import pytest

from ohda.datasets.surfaces import sample_faces, sample_surface

# A rectangle of 4 m by 1 m, cut into triangles of 0.5, 2 and 1.5 m².
VERTICES = np.array([[0, 0, 2], [4, 0, 2], [4, 1, 2], [1, 1, 2], [0, 1, 2]], float)
FACES = np.array([[0, 3, 4], [0, 1, 3], [1, 2, 3]])


def test_points_are_uniform_by_area():
    points = sample_surface(VERTICES, FACES, 20_000, np.random.default_rng(0))
    assert points.shape == (80_000, 3) and points.dtype == np.float32
    assert (points[:, 2] == 2).all()
    cells, _, _ = np.histogram2d(points[:, 0], points[:, 1], bins=(16, 4), range=((0, 4), (0, 1)))
    assert cells.sum() == 80_000
    np.testing.assert_allclose(cells, 1250, rtol=0.12)


def test_each_face_gets_its_share():
    _, counts = sample_faces(VERTICES, FACES, 100, np.random.default_rng(0))
    assert counts.tolist() == [50, 200, 150]


def test_faces_smaller_than_one_point_add_up():
    faces = np.repeat(FACES[:1], 1000, axis=0)
    assert len(sample_surface(VERTICES, faces, 0.1, np.random.default_rng(0))) == 50


@pytest.mark.parametrize("corner", [[0, 0, 2], [np.nan, 0, 0], [np.inf, 1, 0], [1e300, 1e300, 0]])
def test_a_degenerate_or_broken_face_gets_no_points(corner):
    points, counts = sample_faces(
        np.vstack([VERTICES, corner]), np.vstack([[0, 1, 5], FACES]), 100, np.random.default_rng(0)
    )
    assert counts.tolist() == [0, 50, 200, 150]
    assert np.isfinite(points).all()


def test_an_empty_mesh_gives_no_points():
    assert sample_surface(np.empty((0, 3)), np.empty((0, 3)), 100, np.random.default_rng(0)).shape == (0, 3)


@pytest.mark.parametrize("index", [-1, 5])
def test_a_face_with_an_unknown_vertex_is_refused(index):
    with pytest.raises(ValueError, match="vertex"):
        sample_surface(VERTICES, np.array([[0, 1, index]]), 100, np.random.default_rng(0))
