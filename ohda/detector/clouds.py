"""One scan as the network's input: what shards and the feed do for training, in one pass on the host."""

import numpy as np
import torch

from ohda.kernels.farthest_points import farthest_points
from ohda.params.model import Model
from ohda.shards.batch import Clouds

_FLOOR_SHARE = 0.0099  # VoteNet's


def clouds_of(points: np.ndarray, shape: Model, device: torch.device) -> Clouds:
    """The first of (N, 3) shuffled float32 points, repeated if they are few, and then their centres."""
    chosen, centre_count = points[: shape.points], shape.detect_centres
    rank = round(_FLOOR_SHARE * (len(chosen) - 1))
    floor = np.partition(chosen[:, 2], rank)[rank]
    centres = chosen.take(farthest_points(chosen[None], centre_count)[0], axis=0)
    run = chosen if len(chosen) == shape.points else np.resize(chosen, (shape.points, 3))
    cloud = np.concatenate([run[: shape.points - centre_count], centres])
    resident = torch.from_numpy(cloud[None]).to(device)
    order = torch.arange(shape.points - centre_count, shape.points, device=device)[None]
    return Clouds(resident, resident[..., 2] - float(floor), order)
