from typing import Annotated, Self

from pydantic import Field, model_validator

from ohda.params.section import Count, Positive, Section, Share, Whole

POINTS_PER_GROUP = 64  # the most that the fused layers pool at once

type PerLevel[T] = Annotated[list[T], Field(min_length=4, max_length=4)]
# The upper bounds, far above any useful network, keep a model file from asking for any amount of memory.
Width = Annotated[Count, Field(le=2048)]
Neighbours = Annotated[Count, Field(le=256)]


class Model(Section):
    points: Annotated[Count, Field(le=2**20)]
    centres: PerLevel[Annotated[int, Field(ge=3, le=2**15)]]
    radii: PerLevel[Positive]
    neighbours: PerLevel[Neighbours]
    widths: PerLevel[Width]
    seed_width: Width
    proposals: Count
    vote_neighbours: Neighbours
    head_width: Width
    heading_bins: Annotated[int, Field(ge=2, le=360)]
    direct_size: bool
    overlap_loss: bool
    iou_grid: Annotated[Whole, Field(le=16)]
    iou_points: Annotated[Whole, Field(le=1024, multiple_of=POINTS_PER_GROUP)]
    iou_width: Width
    iou_boxes: Count
    detect_views: Annotated[Count, Field(le=8)]
    detect_density: Annotated[Count, Field(le=4)]
    detect_statistics: Share

    @property
    def detect_centres(self) -> int:
        return self.detect_density * self.centres[0]

    @property
    def predicts_iou(self) -> bool:
        return bool(self.iou_grid or self.iou_points)

    @model_validator(mode="after")
    def _each_set_is_drawn_from_a_larger_one(self) -> Self:
        if sorted([self.points, *self.centres], reverse=True) != [self.points, *self.centres]:
            raise ValueError("model.centres should not rise from level to level, nor exceed model.points")
        if self.detect_centres > self.points:
            raise ValueError(
                "model.detect_density times the first of model.centres should not exceed model.points"
            )
        if self.proposals > self.centres[1]:
            raise ValueError("model.proposals should not exceed the seeds, the second of model.centres")
        if self.iou_boxes > self.proposals:
            raise ValueError("model.iou_boxes should not exceed model.proposals")
        if self.iou_grid and self.iou_points:
            raise ValueError("model.iou_points takes the place of model.iou_grid. Set one of them to 0")
        return self
