"""What the loop asks of a way of training."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from torch import Tensor, nn

from ohda.detector.votenet import VoteNet


class Objective(nn.Module, ABC):
    """Owns the networks and, as parameters and buffers, all other state of a run.

    That state is what a checkpoint holds, so its shapes are fixed, and it is the same on every rank.
    """

    @abstractmethod
    def batches(self, done: int = 0) -> Iterator[tuple[Any, ...]]:
        """Endless arguments for `forward`, from the step after `done`: this rank's share of each batch."""

    @abstractmethod
    def forward(self, *batches: Any) -> dict[str, Tensor]:
        """Scalars for the curves, among them "loss/total", which the loop minimises.

        A GPU replays it as a graph, so shapes must be static, no tensor may be read on the host, and
        whatever changes between steps must be a tensor that changes in place.
        """

    def after_step(self, done: int) -> None:
        """Called after each update of the weights, with the number of steps done."""

    @abstractmethod
    def result(self) -> VoteNet:
        """The model to keep. Always the last, since choosing one would take target labels."""
