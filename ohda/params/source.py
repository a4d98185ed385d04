from typing import Annotated, Literal

from pydantic import Field

from ohda.params.front3d import Front3d
from ohda.params.section import Count, Density, Section


class Source(Section):
    dataset: Literal["generated", "front3d"]
    rooms: Annotated[int, Field(ge=2)]
    style: Literal["plain", "lived_in"]
    furniture: bool
    val_share: Annotated[float, Field(gt=0, lt=1)]
    density: Density
    bank_size: Count
    front3d: Front3d
