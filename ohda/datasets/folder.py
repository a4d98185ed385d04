"""The one way in which readers reach a dataset's files."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from ohda.datasets.decoding import decoding, refuse_empty
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import MAX_FILE_BYTES, MAX_SCAN_BYTES, refuse_large


class ChangedFileError(OhdaError):
    """A file is not as it was registered."""


class Checksum(NamedTuple):
    size: int
    sha256: str

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(len(content), hashlib.sha256(content).hexdigest())


@dataclass(frozen=True)
class DataFolder:
    """Only listed files can be read, so a name found inside a dataset cannot lead anywhere else."""

    dataset: str
    root: Path
    files: dict[str, Checksum | None]  # by relative name, sorted; None until the folder is registered
    unreadable: frozenset[str] = frozenset()  # items whose files registering left out of `files`

    @classmethod
    def unregistered(cls, dataset: str, root: Path, patterns: Iterable[str]) -> Self:
        names = {path.relative_to(root).as_posix() for pattern in patterns for path in root.glob(pattern)}
        return cls(dataset, root, dict.fromkeys(sorted(names)))

    def read(self, name: str, limit: int = MAX_SCAN_BYTES) -> bytes:
        path = self.root / name
        if name not in self.files:
            raise OhdaError(f"{path} is missing. Copy or download it.")
        expected = self.files[name]
        if expected is not None and not path.is_file():
            raise self._differs(path, "has gone missing")
        if expected is not None and path.stat().st_size != expected.size:
            raise self._differs(path, "has changed")
        if not path.is_file():  # a pipe or a device need never end
            raise OhdaError(f"{path} is not a file, or is a link to nothing. Copy or download it again.")
        refuse_large(path, limit)
        content = path.read_bytes()
        if expected is not None and Checksum.of(content) != expected:
            raise self._differs(path, "has changed")
        return content

    def parse[T](
        self, name: str, parser: Callable[[bytes], T], kind: str, *, may_be_empty: bool = False
    ) -> T:
        """`kind` completes the sentence "this file is not ..."."""
        content = self.read(name, MAX_FILE_BYTES)
        if not may_be_empty:
            refuse_empty(self.root / name, content)
        with decoding(self.root / name, kind):
            return parser(content)

    def checksum(self, name: str) -> Checksum:
        return Checksum.of(self.read(name))

    def _differs(self, path: Path, how: str) -> OhdaError:
        return ChangedFileError(
            f"{path} {how} since the dataset was registered. "
            f"Restore it, or run `ohda data add {self.dataset} PATH` again to accept the folder as it is now."
        )
