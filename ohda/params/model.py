from typing import Annotated, Self, TypeVar

from pydantic import Field, model_validator

from ohda.params.section import Count, Positive, Section, Whole

T = TypeVar("T")
PerLevel = Annotated[list[T], Field(min_length=4, max_length=4)]


class Model(Section):
    points: Count
    centres: PerLevel[Annotated[int, Field(ge=3)]]
    radii: PerLevel[Positive]
    neighbours: PerLevel[Count]
    widths: PerLevel[Count]
    seed_width: Count
    proposals: Count
    vote_neighbours: Count
    head_width: Count
    heading_bins: Annotated[int, Field(ge=2)]
    direct_size: bool
    overlap_loss: bool
    iou_grid: Whole
    iou_width: Count
    iou_boxes: Count

    @model_validator(mode="after")
    def _each_set_is_drawn_from_a_larger_one(self) -> Self:
        if sorted([self.points, *self.centres], reverse=True) != [self.points, *self.centres]:
            raise ValueError("model.centres should not rise from level to level, nor exceed model.points")
        if self.proposals > self.centres[1]:
            raise ValueError("model.proposals should not exceed the seeds, the second of model.centres")
        if self.iou_boxes > self.proposals:
            raise ValueError("model.iou_boxes should not exceed model.proposals")
        return self
