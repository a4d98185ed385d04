"""Everything about a detector but its weights."""

from collections.abc import Iterable
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ohda.geometry.boxes import Boxes
from ohda.params.model import Model
from ohda.params.section import BoxConvention, Positive, Section
from ohda.shards.parquet import Labelling


class Spec(Section):
    classes: Annotated[list[str], Field(min_length=1, max_length=2000)]
    size_templates: list[Annotated[list[Positive], Field(min_length=3, max_length=3)]]
    boxes: BoxConvention
    network: Model

    @model_validator(mode="after")
    def _one_template_per_class(self) -> Self:
        if len(self.size_templates) != len(self.classes):
            raise ValueError("there should be one size template per class")
        return self

    @classmethod
    def for_source(cls, network: Model, labelling: Labelling, source_boxes: Iterable[Boxes]) -> Self:
        """Size templates are the source's class means: the target's would be supervision."""
        boxes = Boxes.concatenate(list(source_boxes))
        sizes = (boxes.size[boxes.label == name] for name in labelling.classes)
        templates = [(size.mean(axis=0) if len(size) else np.ones(3)).tolist() for size in sizes]
        return cls(
            classes=labelling.classes, size_templates=templates, boxes=labelling.boxes, network=network
        )

    @property
    def aligned(self) -> bool:
        return self.boxes == "aligned"

    @property
    def heading_bins(self) -> int:
        return 1 if self.aligned else self.network.heading_bins
