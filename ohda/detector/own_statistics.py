"""Real scans differ from generated ones in ways that shift every layer's statistics. One scan shows how."""

import copy

import torch

from ohda.detector.norm_relu import set_momentum
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import Clouds


class OwnStatistics:
    """A copy of a network, whose BatchNorm statistics go `share` of the way to those of each scan."""

    def __init__(self, network: VoteNet, share: float) -> None:
        self._trained, self._copy = network, copy.deepcopy(network)
        set_momentum(self._copy, share)

    @torch.no_grad()
    def network_for(self, scan: Clouds) -> VoteNet:
        torch._foreach_copy_(list(self._copy.buffers()), list(self._trained.buffers()))
        self._copy.train()(scan)
        return self._copy.eval()
