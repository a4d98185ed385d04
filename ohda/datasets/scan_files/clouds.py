"""The formats that hold points and nothing else: PCD, LAS, E57 and NPY."""

import io
import re
import tempfile
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from ohda.datasets.decoding import load_array
from ohda.datasets.scan_files.text import as_text, check_count, counted_rows
from ohda.geometry.room_scan import as_points
from ohda.runtime.errors import OhdaError

_LAS_CHUNK = 1_000_000


def pcd_points(content: bytes) -> np.ndarray:
    from pypcd4 import MetaData, PointCloud

    # pypcd4 refuses versions before 0.7, which differ only in lacking a viewpoint.
    if older := re.search(rb"^VERSION(?! 0?\.7\s).*", content[:1000], re.M):
        content = content.replace(older[0], b"", 1)
    text, lines = as_text(content), list[str]()
    while not lines or not lines[-1].startswith("DATA"):
        if not (line := text.readline(1000)) or len(lines) > 1000:
            raise ValueError("its header has no DATA line")
        lines.append(line.strip())
    try:
        header = MetaData.parse_header(lines)
    except ValidationError as error:
        raise ValueError(f"its header has no valid {str(error.errors()[0]['loc'][0]).upper()}") from error
    _check_room_for(sum(header.count), "values in a point", content)
    if header.data == "ascii":  # pypcd4 would round survey coordinates to the float32 that headers declare
        return counted_rows(text, list(header.build_dtype().names or ()), header.points)
    points = PointCloud.from_fileobj(io.BytesIO(content)).numpy(("x", "y", "z"))
    check_count(len(points), header.points)
    return points


def las_points(content: bytes) -> np.ndarray:
    import laspy

    if content.startswith(b"LASF"):
        _check_room_for(_integer(content, 100, 4), "header records", content)
    # The parallel decoder asks for as much memory as a damaged file tells it to, and aborts the process.
    with laspy.open(io.BytesIO(content), read_evlrs=False, laz_backend=laspy.LazBackend.Lazrs) as reader:
        if reader.header.are_points_compressed:
            table = _integer(content, reader.header.offset_to_point_data, 8)
            _check_room_for(_integer(content, table + 4, 4), "chunks", content)
        chunks = [np.column_stack([part.x, part.y, part.z]) for part in reader.chunk_iterator(_LAS_CHUNK)]
        check_count(sum(map(len, chunks)), reader.header.point_count)
    return np.concatenate([np.empty((0, 3)), *chunks])


def _integer(content: bytes, start: int, length: int) -> int:
    return int.from_bytes(content[start : start + length], "little")


def _check_room_for(count: int, things: str, content: bytes) -> None:
    """The libraries trust these counts, and would spend minutes or gigabytes on a wrong one."""
    if count > len(content):
        raise ValueError(f"it declares {count:,} {things} in {len(content):,} bytes")


def e57_points(content: bytes) -> np.ndarray:
    """Every station's points, moved by its pose."""
    try:
        from pye57 import E57
    except ImportError as error:
        raise OhdaError("reading E57 needs an extra package. Run: pip install pye57") from error

    with tempfile.TemporaryDirectory() as folder:  # the library reads only from a path
        (copy := Path(folder, "scan.e57")).write_bytes(content)
        try:
            with E57(str(copy)) as file:
                stations = [file.read_scan(i, ignore_missing_fields=True) for i in range(file.scan_count)]
        except Exception as error:
            raise ValueError(str(error).partition("\n")[0]) from error  # the rest is for its developers
    parts = (np.column_stack([station[f"cartesian{axis}"] for axis in "XYZ"]) for station in stations)
    return np.concatenate([np.empty((0, 3)), *parts])


def npy_points(content: bytes) -> np.ndarray:
    """Rows that begin with x, y and z, an (H, W, 3) picture of them, or named columns."""
    array = load_array(content)
    if array.dtype.names:
        return np.column_stack([array[axis].ravel() for axis in "xyz"])
    if array.ndim == 3:
        array = array.reshape(-1, array.shape[2])
    return as_points(array)
