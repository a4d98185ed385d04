from typing import Annotated

from pydantic import Field

from ohda.params.section import Count, Section


class Stored(Section):
    """What a shard keeps of each scan, in the source and in the target."""

    points: Count
    centres: Count
    orders: Annotated[Count, Field(le=64)]
