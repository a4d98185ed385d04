"""The keys that `pretrain` and `adapt` share."""

from typing import Annotated, Literal

from pydantic import Field

from ohda.params.section import Count, NonNegative, Positive, Range, Section, Share


class View(Section):
    flip_x: bool
    flip_y: bool
    quarter_turns: bool
    turn: Annotated[float, Field(ge=0, le=180)]
    scale: Range[Positive]

    @property
    def known_views(self) -> int:
        """How many of the views that detection can pool are among these."""
        return (8 if self.quarter_turns else 2) if self.flip_x else 1


class Training(Section):
    steps: Count
    optimiser: Literal["adamw", "muon"]
    learning_rate: Positive
    warmup: Share
    weight_decay: NonNegative
    clip: Positive
    view: View
