"""How well a fresh classifier tells source from target proposals.

HLA's own discriminator is no witness: it also fails when it is merely outrun.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ohda.detector.device import mixed_precision
from ohda.detector.votenet import VoteNet
from ohda.shards.feed import Feed
from ohda.shards.parquet import Shard

_SHARDS, _BATCH, _PROPOSALS = 3, 16, 64


def domain_probe(network: VoteNet, source: Sequence[Shard], target: Sequence[Shard]) -> float | None:
    return separability(_proposal_features(network, source), _proposal_features(network, target))


def separability(source: np.ndarray, target: np.ndarray) -> float | None:
    """Of two (scenes, proposals, features) arrays: balanced accuracy in percent, where 50 is chance.

    It learns from half of the scenes and is scored on the others, so it needs two in each domain.
    """
    if min(len(source), len(target)) < 2:
        return None
    # With even counts, the two unshuffled folds part between scenes.
    domains = [scenes[: len(scenes) // 2 * 2].reshape(-1, scenes.shape[-1]) for scenes in (source, target)]
    is_target = np.repeat([False, True], [len(rows) for rows in domains])
    probe = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
    scores = cross_val_score(probe, np.concatenate(domains), is_target, scoring="balanced_accuracy", cv=2)
    return 100 * float(scores.mean())


@torch.inference_mode()
def _proposal_features(network: VoteNet, shards: Sequence[Shard]) -> np.ndarray:
    feed = Feed(shards[:: math.ceil(len(shards) / _SHARDS)], network.spec.network, network.device)
    with mixed_precision(network.device, training=False):
        features = [
            network.eval()(batch.clouds).features[:, :_PROPOSALS] for _, batch in feed.in_order(_BATCH)
        ]
    return torch.cat(features).float().numpy(force=True)
