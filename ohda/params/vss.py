"""The `vss` section: virtual scan simulation. The simulated target has a scanner of its own."""

from typing import Annotated, Literal

from pydantic import Field

from ohda.params.section import Count, NonNegative, Positive, Range, Section

_FieldOfView = Annotated[float, Field(ge=20, le=120)]
_Pitch = Annotated[float, Field(ge=-90, le=90)]
_Reach = Annotated[float, Field(ge=1)]
_Holes = Annotated[float, Field(ge=0, lt=1)]


class Scanner(Section):
    views: Range[Count]
    field_of_view: _FieldOfView
    pitch: Range[_Pitch]
    reach: Range[_Reach]
    holes: Range[_Holes]
    grid: Range[Positive]
    warp: NonNegative
    noise: Range[NonNegative]
    misalignment: Annotated[float, Field(ge=0, le=180)]


class SingleView(Section):
    enabled: bool
    pixels: Annotated[int, Field(ge=2000, le=1_000_000)]
    field_of_view: Range[_FieldOfView]
    height: Range[Positive]
    distance: Range[Positive]
    pitch: Range[_Pitch]
    reach: Range[_Reach]
    holes: Range[_Holes]
    warp: NonNegative
    noise: Range[NonNegative]


class HiddenPoints(Section):
    views: Count
    radius: Annotated[float, Field(ge=100)]  # it must exceed the room
    jitter: NonNegative


class Fusion(Section):
    enabled: bool
    smoothing: Range[Annotated[float, Field(ge=0.001, le=0.2)]]
    erosion: Range[_Holes]
    flat_kept: Range[Annotated[float, Field(gt=0, le=1)]]
    ripple: Range[NonNegative]
    top: Range[Annotated[float, Field(ge=0.5)]]
    cropped: Annotated[float, Field(ge=0, le=1)]
    dark: Annotated[float, Field(ge=0, le=1)]
    tilt: Annotated[float, Field(ge=0, le=5)]


class Vss(Scanner):
    method: Literal["zbuffer", "hidden_points", "none"]
    min_points: Count
    thinnest: Positive
    fusion: Fusion
    hidden_points: HiddenPoints
    single_view: SingleView
