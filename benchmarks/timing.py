"""What a benchmark reports, and how it takes the time."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Row:
    name: str
    ours_ms: float
    peer_ms: float | None = None
    peer: str | None = None
    goal: float | None = None  # for peer_ms / ours_ms
    notes: dict[str, float] = field(default_factory=dict)

    def variant(self, label: str) -> "Row":
        """The same work on another input. Only the row with the plain name is held to the goal."""
        return replace(self, name=f"{self.name}[{label}]", goal=None)

    def alone(self, label: str) -> "Row":
        """Other work, for which the peer's time does not hold."""
        return replace(self.variant(label), peer_ms=None, peer=None)


def median_ms(work: Callable[[], object], seconds: float = 1) -> float:
    """Warm: a first call is not counted. At least three are."""
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def against_fastest(
    name: str, ours: Callable[[], object], peers: dict[str, Callable[[], object]], goal: float
) -> Row:
    times = {peer: median_ms(work) for peer, work in peers.items()}
    peer = min(times, key=times.__getitem__, default=None)
    return Row(name, median_ms(ours), times[peer] if peer else None, peer, goal)
