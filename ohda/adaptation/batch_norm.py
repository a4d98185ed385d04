"""The baseline that learns nothing: it only measures BatchNorm's statistics again, on the target."""

import torch
from torch import nn

from ohda.detector.device import mixed_precision
from ohda.detector.losses import supervised_losses
from ohda.detector.votenet import VoteNet
from ohda.shards.feed import Feed


@torch.no_grad()
def reestimate_batch_norm(network: VoteNet, target: Feed, batch_size: int) -> VoteNet:
    """One pass over the target, in which every scan counts the same."""
    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm1d)]
    seen = 0
    for ids, batch in target.in_order(batch_size):
        seen += len(ids)
        for norm in norms:
            norm.momentum = len(ids) / seen
        with mixed_precision(network.device):
            # The losses go unused, and the scans have no boxes: this is how training reaches the IoU head.
            supervised_losses(network, network.train()(batch.clouds), batch)
    return network.eval()
