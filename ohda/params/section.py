"""What all sections share. No field has a default: params.yaml is the only home of those."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


def _ascending(bounds: list[float]) -> list[float]:
    if bounds[0] > bounds[1]:
        raise ValueError("should be [low, high], with low at most high")
    return bounds


Count = Annotated[int, Field(ge=1)]
Whole = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
type Range[T] = Annotated[list[T], Field(min_length=2, max_length=2), AfterValidator(_ascending)]

Density = Annotated[float, Field(ge=50, le=20_000)]  # points per m² of surface
BoxConvention = Literal["aligned", "oriented"]
ClassName = Literal[
    "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf", "desk", "nightstand"
]
