from ohda.params.section import Count, NonNegative, Section


class Hla(Section):
    enabled: bool
    weight: NonNegative
    reversal: NonNegative
    width: Count
