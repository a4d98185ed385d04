"""The `vss` section: virtual scan simulation. The simulated target has a scanner of its own."""

from typing import Annotated, Literal

from pydantic import Field

from ohda.params.section import Count, NonNegative, Positive, Range, Section


class Scanner(Section):
    views: Range[Count]
    field_of_view: Annotated[float, Field(ge=20, le=120)]
    pitch: Range[Annotated[float, Field(ge=-90, le=90)]]
    reach: Range[Annotated[float, Field(ge=1)]]
    holes: Range[Annotated[float, Field(ge=0, lt=1)]]
    grid: Range[Positive]
    warp: NonNegative
    noise: Range[NonNegative]
    misalignment: Annotated[float, Field(ge=0, le=180)]


class Vss(Scanner):
    method: Literal["zbuffer", "none"]
    min_points: Count
