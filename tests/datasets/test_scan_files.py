import numpy as np
import pytest

from ohda.datasets import scan_files
from ohda.datasets.scan_files import read_scan
from ohda.runtime.errors import OhdaError

POINTS = np.array([[0, 0, 0], [1, 0, 0.5], [1, 2, 0], [0, 0, 0], [500000.123, 2, 3]])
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
    points = read(ply(POINTS, encoding, faces), "SCAN.PLY")
    assert points.dtype == np.float64
    assert np.array_equal(points, POINTS)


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
        (b"0 0 0\n", "scan.xyz", "Export it as PLY"),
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
    monkeypatch.setattr(scan_files, "MAX_BYTES", 100)
    with pytest.raises(OhdaError, match="over the limit"):
        read(ply())


def test_real_scans(shared):
    assert read_scan(shared / "samples/scans/input_pc_sunrgbd.ply").shape == (20000, 3)
    assert read_scan(shared / "samples/scans/redkitchen_000.ply").shape == (258342, 3)
