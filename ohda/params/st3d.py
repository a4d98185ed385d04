from typing import Annotated

from pydantic import Field

from ohda.params.section import Count, Section, Share


class St3d(Section):
    epochs: Count
    min_score: Share
    positive: Share
    match_iou: Annotated[float, Field(gt=0, le=1)]
    ignore_after: Count
    remove_after: Count
