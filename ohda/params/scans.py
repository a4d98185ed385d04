from typing import Literal, Self

from pydantic import model_validator

from ohda.params.section import Positive, Section


class OwnScans(Section):
    up: Literal["auto", "x", "y", "z", "-x", "-y", "-z"]
    unit: Literal["auto", "m", "cm", "mm", "ft", "in"] | Positive
    as_is: bool

    @model_validator(mode="after")
    def _as_is_says_everything(self) -> Self:
        if self.as_is and (self.up, self.unit) != ("auto", "auto"):
            raise ValueError("as_is means metres with +Z up. Set it to false, or up and unit to auto")
        return self
