from typing import Annotated

from pydantic import Field

from ohda.params.section import Count, NonNegative, Section


class Mpr(Section):
    enabled: bool
    passes: Count
    dropout: Annotated[float, Field(gt=0, lt=1)]
    weight: NonNegative
