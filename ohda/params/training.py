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


class Training(Section):
    steps: Count
    optimiser: Literal["adamw", "muon"]
    learning_rate: Positive
    warmup: Share
    weight_decay: NonNegative
    clip: Positive
    view: View
