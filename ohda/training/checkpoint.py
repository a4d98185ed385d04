"""All that a run needs in order to go on, in one safetensors file."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing
from ohda.runtime.ranks import from_first_rank, rank

_LEAST_SECONDS_BETWEEN = 3
_SHARE_OF_TIME = 0.01  # that saving may take


@dataclass
class Position:
    """How far a run has come. Random draws depend on the step alone, so they need no saving."""

    done: int = 0
    curves: list[tuple[int, dict[str, float]]] = field(default_factory=list)
    unlogged: list[Tensor] = field(default_factory=list)  # each step's scalars since the curves' last point


class Checkpoint:
    """`path` must stand for the run's params, code and data. Only the first rank's counts."""

    def __init__(
        self, path: Path | None, objective: nn.Module, optimisers: Sequence[torch.optim.Optimizer]
    ) -> None:
        self._path, self._objective, self._optimisers = None if rank() else path, objective, optimisers
        self._due = time.monotonic() + _LEAST_SECONDS_BETWEEN

    def due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, position: Position) -> None:
        if self._path is None:
            return
        start = time.monotonic()
        tensors = {f"objective/{name}": value for name, value in self._objective.state_dict().items()}
        for number, optimiser in enumerate(self._optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"optimiser/{number}/{index}/{name}": value for name, value in state.items()}
        tensors = {name: value.contiguous() for name, value in tensors.items()}
        tensors["unlogged"] = torch.stack(position.unlogged) if position.unlogged else torch.empty(0)
        record = json.dumps({"done": position.done, "curves": position.curves})
        tensors["record"] = torch.frombuffer(bytearray(record.encode()), dtype=torch.uint8)
        with replacing(self._path) as partial:
            partial.write_bytes(save(tensors))
        end = time.monotonic()
        self._due = end + max(_LEAST_SECONDS_BETWEEN, (end - start) / _SHARE_OF_TIME)

    def restore(self, device: torch.device) -> Position:
        content = from_first_rank(self._path.read_bytes() if self._path and self._path.exists() else b"")
        if not content:
            return Position()
        try:
            tensors = {name: value.clone() for name, value in load(content).items()}
            record = json.loads(tensors["record"].numpy().tobytes())
            self._objective.load_state_dict(_under("objective/", tensors))
            for number, optimiser in enumerate(self._optimisers):
                _restore(optimiser, _under(f"optimiser/{number}/", tensors))
            return Position(record["done"], record["curves"], list(tensors["unlogged"].to(device)))
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise OhdaError(f"{self._path} is not a whole checkpoint. Delete it to start afresh.") from error

    def discard(self) -> None:
        if self._path is not None:
            self._path.unlink(missing_ok=True)


def _restore(optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key, value in tensors.items():
        index, name = key.split("/")
        state[int(index)][name] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}
