"""The `oaa` section: object-aware augmentation."""

from typing import Annotated

from pydantic import Field

from ohda.params.section import NonNegative, Positive, Range, Section, Whole


class Mixture(Section):
    enabled: bool
    objects: Range[Whole]


class Local(Section):
    enabled: bool
    scale: Range[Positive]
    turn: Annotated[float, Field(ge=0, le=180)]
    shift: NonNegative


class Oaa(Section):
    mixture: Mixture
    local: Local
