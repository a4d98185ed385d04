import io
import json
import re
import sys
from pathlib import Path

import laspy
import numpy as np
import pytest
import trimesh
from pypcd4 import Encoding, PointCloud

from ohda.datasets.scan_files import ply_vertices, read_scan, reading
from ohda.runtime.errors import OhdaError

POINTS = np.array([[0, 0, 0], [1, 0, 0.5], [1, 2, 0], [0, 0, 0], [500000.123, 2, 3]])
SURVEY = np.random.default_rng(0).integers(0, 5000, (400, 3)) / 1000 + [512000, 5403000, 310]
BINARY = (".ply", ".pcd", ".las", ".laz", ".e57", ".npy", ".glb")
ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}


def ply(points=POINTS, encoding="ascii", faces=()):
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n" if faces else ""
    if order := ENCODINGS[encoding]:
        body = np.asarray(points, f"{order}f8").tobytes()
        body += b"".join(bytes([len(face)]) + np.array(face, f"{order}i4").tobytes() for face in faces)
    else:
        rows = [*np.asarray(points).tolist(), *([len(face), *face] for face in faces)]
        body = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    return f"{header}end_header\n".encode() + body


@pytest.fixture
def read(tmp_path):
    def read(content, name="scan.ply"):
        (tmp_path / name).write_bytes(content)
        return read_scan(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("faces", [(), [(0, 1, 2)], [(0, 1, 2, 3), (1, 2, 3, 4)]])
def test_points_keep_their_order_and_precision(read, encoding, faces):
    assert np.array_equal(ply_vertices(ply(POINTS, encoding, faces)), POINTS)
    points = read(ply(POINTS, encoding), "SCAN.PLY")
    assert points.dtype == np.float64 and np.array_equal(points, POINTS)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_non_finite_rows_are_dropped_and_counted(read, encoding, capsys):
    assert np.array_equal(read(ply([[np.nan, 0, 0], *POINTS, [0, np.inf, 0]], encoding)), POINTS)
    assert "dropped 2 of 7 points" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_cut_anywhere_is_refused(read, encoding):
    content = ply(POINTS, encoding)
    # A cut inside the very last number of a text file leaves a valid file.
    for length in range(1, len(content) - len("3.0\n")):
        with pytest.raises(OhdaError, match=r"scan\.ply is cut short.*again"):
            read(content[:length])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "scan.ply", "is empty"),
        (b"<html>Not found</html>", "scan.ply", "not a PLY file"),
        (b"0 0 0\n", "scan.rcp", "Export it as one of .ply"),
        *((b"<html>Not found</html>", f"scan{suffix}", "not a") for suffix in BINARY if suffix != ".ply"),
        (b"<html>Not found</html>", "scan.xyz", "no line has three numbers"),
        (b"<html>Not found</html>", "scan.obj", "holds no points"),
        (ply([]), "scan.ply", "holds no points"),
        (ply([[np.nan] * 3] * 2), "scan.ply", "holds no finite points"),
        (ply(faces=[(0, 1, 2)] * 3)[:-8], "scan.ply", "2 of its 3 face rows"),
    ],
)
def test_unusable_files_are_refused(read, content, name, message):
    with pytest.raises(OhdaError, match=f"{name}.*{message}"):
        read(content, name)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(OhdaError, match="does not exist"):
        read_scan(str(tmp_path / "absent.ply"))
    with pytest.raises(OhdaError, match="is not a file"):
        read_scan(tmp_path)
    monkeypatch.setattr(reading, "MAX_SCAN_BYTES", 100)
    with pytest.raises(OhdaError, match="over the limit"):
        read(ply())


def save(path, points):
    """Through each format's usual writer."""
    if path.suffix in (".las", ".laz"):
        cloud = laspy.create(point_format=3)
        cloud.header.offsets, cloud.header.scales = points.min(axis=0).round(), [0.001] * 3
        cloud.x, cloud.y, cloud.z = points.T
        cloud.write(path)
    elif path.suffix == ".e57":
        # Two stations, each in its own coordinates: the second is turned by a quarter.
        with pytest.importorskip("pye57").E57(str(path), mode="w") as file:
            for part, quarters in zip(np.split(points, 2), (0, 1), strict=True):
                x, y, z = (part - part[0]).T
                local = dict(
                    zip(
                        ("cartesianX", "cartesianY", "cartesianZ"),
                        (y, -x, z) if quarters else (x, y, z),
                        strict=True,
                    )
                )
                turn = np.array([np.cos(quarters * np.pi / 4), 0, 0, np.sin(quarters * np.pi / 4)])
                file.write_scan_raw(local, rotation=turn, translation=part[0])
    elif path.suffix == ".pcd":
        PointCloud.from_points(points, list("xyz"), [np.float64] * 3).save(path, Encoding.BINARY)
    elif path.suffix == ".npy":
        np.save(path, np.hstack([points, points]))
    elif path.suffix == ".glb":
        scene, shift = trimesh.Scene(), trimesh.transformations.translation_matrix(points[0])
        scene.add_geometry(trimesh.PointCloud(points - points[0]), transform=shift)
        scene.export(path)
    elif path.suffix == ".obj":
        np.savetxt(path, points, "v %.3f %.3f %.3f")
    else:
        path.write_bytes(ply(points, "binary_little_endian"))
    return path


@pytest.mark.parametrize("suffix", [*BINARY, ".obj"])
def test_survey_coordinates_keep_their_precision(tmp_path, suffix):
    path = save(tmp_path / f"scan{suffix}", SURVEY).rename(tmp_path / f"SCAN{suffix.upper()}")
    np.testing.assert_allclose(read_scan(path), SURVEY, atol=1e-5, rtol=0)


@pytest.mark.parametrize("suffix", BINARY)
def test_a_half_copied_file_is_refused(tmp_path, read, suffix):
    content = save(tmp_path / f"whole{suffix}", SURVEY).read_bytes()
    for length in (10, len(content) // 2, len(content) - 24, len(content) - 34):
        with pytest.raises(OhdaError, match=rf"^[^\n]*half\{suffix} is cut short[^\n]*$"):
            read(content[:length], f"half{suffix}")


def with_count(content, start):
    return content[:start] + b"\xff\xff\xff\x7f" + content[start + 4 :]


def with_chunk_count(content):
    points = int.from_bytes(content[96:100], "little")
    return with_count(content, int.from_bytes(content[points : points + 8], "little") + 4)


@pytest.mark.parametrize(
    ("suffix", "spoil", "cause"),
    [
        (".pcd", lambda content: content.replace(b"COUNT 1", b"COUNT 999999999"), "values in a point"),
        (".pcd", lambda content: content.replace(b"DATA binary", b"DATA b"), "no valid DATA"),
        (".las", lambda content: with_count(content, 100), "header records"),
        (".laz", with_chunk_count, "chunks"),
    ],
)
def test_a_damaged_header_is_refused_in_one_line(tmp_path, read, suffix, spoil, cause):
    content = spoil(save(tmp_path / f"whole{suffix}", SURVEY).read_bytes())
    with pytest.raises(OhdaError, match=rf"^[^\n]*{cause}[^\n]*$"):
        read(content, f"scan{suffix}")


def test_a_binary_pcd_of_an_older_version(tmp_path, read):
    content = save(tmp_path / "new.pcd", SURVEY).read_bytes().replace(b"VERSION 0.7", b"VERSION .6")
    assert np.array_equal(read(re.sub(rb"VIEWPOINT.*\n", b"", content), "old.pcd"), SURVEY)


def test_text_that_declares_float32_keeps_its_digits(read):
    rows = "".join(f"{x} {y} {z} \r\n" for x, y, z in SURVEY).encode()
    header = (
        b"VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 400\nPOINTS 400\nDATA ascii\n"
    )
    assert np.array_equal(read(header + rows, "scan.pcd"), SURVEY)
    assert np.array_equal(read(ply(SURVEY).replace(b"double", b"float")), SURVEY)


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_an_organised_pcd_is_the_same_in_every_encoding(read, encoding, capsys):
    picture = np.random.default_rng(0).integers(0, 8, (20 * 10, 4)).astype(np.float32) / 4
    picture[:60, 1:], picture[60, 1] = np.nan, np.inf
    cloud, file = PointCloud.from_points(picture, ("rgb", "x", "y", "z"), [np.float32] * 4), io.BytesIO()
    cloud.metadata.width, cloud.metadata.height = 20, 10
    cloud.save(file, encoding)
    assert np.array_equal(read(file.getvalue(), "scan.pcd"), picture[61:, 1:])
    assert "dropped 61 of 200 points" in capsys.readouterr().err


@pytest.mark.parametrize(
    "array", [SURVEY.reshape(20, 20, 3), np.rec.fromarrays(SURVEY.T[::-1], names="z,y,x")]
)
def test_npy_pictures_and_named_columns(tmp_path, array):
    np.save(tmp_path / "scan.npy", array)
    assert np.array_equal(read_scan(tmp_path / "scan.npy"), SURVEY)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "scan.npy", SURVEY.astype(object))
    with pytest.raises(OhdaError, match="Object arrays"):
        read_scan(tmp_path / "scan.npy")


def test_e57_without_its_package_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pye57", None)
    with pytest.raises(OhdaError, match=r"scan\.e57.*pip install pye57"):
        read(b"ASTM-E57", "scan.e57")


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
def test_faint_splats_are_left_out(read, encoding):
    opacity = np.where(np.arange(len(SURVEY)) % 2, 3.0, -4.0)
    more = b"property double opacity\nproperty double scale_0\nproperty double rot_0\nend_header"
    content = ply(np.column_stack([SURVEY, opacity, opacity * 0, opacity * 0]), encoding)
    assert np.array_equal(read(content.replace(b"end_header", more)), SURVEY[1::2])


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".gltf"])
def test_meshes_are_sampled_by_area_where_their_nodes_put_them(tmp_path, suffix):
    scene = trimesh.Scene()
    for side, x, cuts in ((2, 0, 0), (1, 10, 3)):  # the smaller cube has nearly all the vertices
        cube = trimesh.creation.box([side] * 3)
        for _ in range(cuts):
            cube = cube.subdivide()
        scene.add_geometry(cube, transform=trimesh.transformations.translation_matrix([x, 0, 0]))
    (scene if "gl" in suffix else scene.to_mesh()).export(tmp_path / f"scan{suffix}")
    points = read_scan(tmp_path / f"scan{suffix}")
    small = points[:, 0] > 5
    assert small.mean() == pytest.approx(1 / 5, abs=0.001)
    np.testing.assert_allclose(np.abs(points[small] - [10, 0, 0]).max(axis=1), 0.5, atol=1e-5)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_mesh_of_quads_at_survey_coordinates(read, encoding):
    corner = np.array([512000.125, 5403000.125, 310])
    points = read(
        ply(np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]) + corner, encoding, [(0, 1, 2, 3)])
    )
    counts = np.histogram2d(*(points - corner)[:, :2].T, bins=10, range=[(0, 1)] * 2)[0]
    np.testing.assert_allclose(counts, len(points) / 100, rtol=0.1)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "compressed with Draco"),
        ({"extensionsUsed": ["EXT_meshopt_compression"]}, "compressed with meshopt"),
        ({"buffers": [{"uri": "../other.bin"}]}, "outside its folder"),
        ({"buffers": [{"uri": "lost%20data.bin"}]}, "lost data.bin does not exist"),
    ],
)
def test_gltf_that_cannot_be_read_is_refused_by_name(read, document, message):
    text = json.dumps(document).encode()
    glb = b"glTF" + np.array([2, 20 + len(text), len(text)], "<u4").tobytes() + b"JSON" + text
    for content, name in ((text, "scan.gltf"), (glb, "scan.glb")):
        with pytest.raises(OhdaError, match=f"{name}.*{message}"):
            read(content, name)


def test_a_name_that_is_not_utf8_gives_an_id_that_is():
    assert list(reading.by_id([Path("k\udcfcche.ply")])) == ["k\N{REPLACEMENT CHARACTER}che"]


def test_real_scans(shared):
    counts = {"input_pc_sunrgbd.ply": 20000, "capture0001.pcd": 249647, "room_scan1.pcd": 112586}
    assert {name: len(read_scan(shared / "samples/scans" / name)) for name in counts} == counts
