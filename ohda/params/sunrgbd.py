from typing import Literal

from ohda.params.section import Section

Yaw = Literal["auto", "clockwise", "counterclockwise"]


class SunRgbd(Section):
    labels: Literal["auto", "v1", "v2"]
    yaw: Yaw
