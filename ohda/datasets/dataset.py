"""What the pipeline asks of a source or a target."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ohda.geometry.scene import Scene

Split = Literal["train", "val"]


@dataclass
class Reading:
    """The scenes of one item, and how often something was left out, by reason."""

    scenes: list[Scene]
    skipped: Counter[str] = field(default_factory=Counter)


class Dataset(Protocol):
    """Cheap to pickle: worker processes each get a copy and read their own items."""

    def items(self) -> dict[Split, list[str]]:
        """The names of the units of work (houses, rooms or scans) in each split, in a fixed order."""

    def read(self, item: str) -> Reading:
        """Raises OhdaError, naming the file, if the item is unreadable."""
