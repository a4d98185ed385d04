from typing import Annotated

from pydantic import Field

from ohda.params.section import Count, Range, Section, Share


class Clamps(Section):
    objectness: Range[Share]
    classification: Range[Share]
    iou: Range[Share]


class Fixed(Section):
    objectness: Share
    classification: Share
    iou: Share


class Pcat(Section):
    enabled: bool
    alpha: Annotated[float, Field(ge=0, le=100)]
    beta: Share
    min_steps: Count
    min_objectness: Share
    max_boxes: Count
    clamps: Clamps
    fixed: Fixed
