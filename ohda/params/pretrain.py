from ohda.params.section import Count
from ohda.params.training import Training


class Pretrain(Training):
    shipped: bool
    batch: Count
