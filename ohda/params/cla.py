from ohda.params.section import NonNegative, Section


class Cla(Section):
    enabled: bool
    weight: NonNegative
