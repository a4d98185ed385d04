from typing import Annotated

from pydantic import Field

from ohda.params.section import Count, NonNegative, Section


class Cla(Section):
    enabled: bool
    weight: NonNegative
    views: Annotated[Count, Field(le=8)]
    objectness: NonNegative
    votes: NonNegative
