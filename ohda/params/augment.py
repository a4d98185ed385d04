from ohda.params.section import Count, Section, Whole
from ohda.params.stored import Stored


class Augment(Section):
    variants: Count
    min_scenes: Whole
    stored: Stored
