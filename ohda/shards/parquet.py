"""The shard format: one parquet file, one scene to a row. docs/formats.md describes it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.params.section import BoxConvention
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing

FORMAT_VERSION = 1

# Rounding to 1/1024 m zeroes the low bits of each float, which then compress away.
_STEPS_PER_METRE = np.float32(1024)
_COORDINATES = ("x", "y", "z")
_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        *((axis, pa.list_(pa.float32())) for axis in _COORDINATES),
        ("instance", pa.list_(pa.int16())),
        ("boxes", pa.list_(pa.list_(pa.float64(), 7))),
        ("labels", pa.list_(pa.string())),
        ("orders", pa.list_(pa.list_(pa.int32()))),
    ]
)


@dataclass(frozen=True)
class Labelling:
    """What the boxes of a shard mean."""

    classes: list[str]
    boxes: BoxConvention


def write_shard(
    path: Path, scenes: Sequence[Scene], labelling: Labelling, orders: Sequence[np.ndarray] = ()
) -> None:
    """`orders` holds an (R, M) array of sampling orders for each scene, where the shard feeds a network."""
    header = {"version": FORMAT_VERSION, "points": sum(len(scene.points) for scene in scenes)}
    columns = {
        "id": [scene.id for scene in scenes],
        **{
            name: [np.rint(scene.points[:, axis] * _STEPS_PER_METRE) / _STEPS_PER_METRE for scene in scenes]
            for axis, name in enumerate(_COORDINATES)
        },
        "instance": [scene.instance for scene in scenes],
        "boxes": [scene.boxes.array.tolist() for scene in scenes],
        "labels": [scene.boxes.label.tolist() for scene in scenes],
        "orders": [list(order) for order in orders] or [[] for _ in scenes],
    }
    schema = _SCHEMA.with_metadata({"ohda": json.dumps(header | asdict(labelling))})
    with replacing(path) as partial:
        pq.write_table(
            pa.table(columns, schema),
            partial,
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
            use_byte_stream_split=[f"{axis}.list.element" for axis in _COORDINATES],
        )


class Shard:
    """Opening reads only the header."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._decoding():
            metadata = pq.read_metadata(path)
            header = json.loads(metadata.metadata[b"ohda"])
            if (version := header["version"]) > FORMAT_VERSION:
                raise OhdaError(f"{path} has shard format {version}, from a newer ohda. Upgrade ohda.")
            self.scene_count: int = metadata.num_rows
            self.point_count: int = header["points"]
            self.labelling = Labelling(header["classes"], header["boxes"])
            groups = [metadata.row_group(number).num_rows for number in range(metadata.num_row_groups)]
            counted = sum(groups) == self.scene_count and self.point_count >= min(1, self.scene_count)
            if metadata.schema.to_arrow_schema() != _SCHEMA or not counted:
                raise ValueError("its footer, which has no checksum, is damaged")

    def boxes(self) -> list[tuple[str, Boxes]]:
        """Each scene's id and boxes, without reading any point."""
        rows = self._read("id", "boxes", "labels").to_pylist()
        return [(row["id"], Boxes.of(row["boxes"], row["labels"])) for row in rows]

    def most_boxes(self) -> int:
        """In any one scene."""
        return int(self._read("labels")["labels"].combine_chunks().value_lengths().to_numpy().max())

    def scenes(self) -> Iterator[Scene]:
        table = self._read(*_COORDINATES, "instance")
        for row, (id, boxes) in enumerate(self.boxes()):
            *coordinates, instance = (column[row].values.to_numpy() for column in table.columns)
            yield Scene(id, np.column_stack(coordinates), boxes, instance.copy())

    def orders(self) -> np.ndarray:
        """(scenes, R, M) indices of points, each order by farthest-point sampling."""
        orders = self._read("orders")["orders"].combine_chunks().flatten()
        return orders.flatten().to_numpy().reshape(self.scene_count, len(orders) // self.scene_count, -1)

    def _read(self, *columns: str) -> pa.Table:
        with self._decoding(), pq.ParquetFile(self.path, page_checksum_verification=True) as file:
            table = file.read(list(columns))
            if table.num_rows != self.scene_count:
                raise ValueError("rows are missing")
            if "x" in columns and sum(len(row) for row in table["x"]) != self.point_count:
                raise ValueError("its header, which has no checksum, counts other points")
            return table

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise OhdaError(
                f"{self.path} is not a whole ohda shard. `dvc checkout --force` restores it."
            ) from error


def open_shards(folder: Path) -> list[Shard]:
    shards = [Shard(path) for path in sorted(folder.glob("*.parquet"))]
    if not shards:
        raise OhdaError(f"{folder} holds no shard. Run `dvc repro` to make them.")
    return shards


def all_boxes(shards: Sequence[Shard]) -> dict[str, Boxes]:
    return {id: boxes for shard in shards for id, boxes in shard.boxes()}
