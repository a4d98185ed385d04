"""The baseline that learns nothing: it only measures BatchNorm's statistics again, on the target."""

import torch

from ohda.detector.device import mixed_precision
from ohda.detector.losses import supervised_losses
from ohda.detector.norm_relu import set_momentum
from ohda.detector.votenet import VoteNet
from ohda.shards.feed import Feed


@torch.no_grad()
def reestimate_batch_norm(network: VoteNet, target: Feed, batch_size: int, prior: int = 0) -> VoteNet:
    """One pass over the target. Every scan counts the same, and the old statistics as `prior` scans."""
    seen = prior
    for ids, batch in target.in_order(batch_size):
        seen += len(ids)
        set_momentum(network, len(ids) / seen)
        with mixed_precision(network.device):
            # The losses go unused, and the scans have no boxes: this is how training reaches the IoU head.
            supervised_losses(network, network.train()(batch.clouds), batch)
    set_momentum(network)
    return network.eval()
