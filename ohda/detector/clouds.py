"""One scan as the network's input: what shards and the feed do for training, in one pass on the host."""

import numpy as np
import torch

from ohda.kernels.farthest_points import farthest_points
from ohda.params.model import Model
from ohda.shards.batch import Clouds

_FLOOR_SHARE = 0.0099  # VoteNet's


def clouds_of(points: np.ndarray, shape: Model, device: torch.device) -> Clouds:
    """A sample of (N, 3) shuffled float32 points for each view: a run of them, and then its centres."""
    views, centre_count = shape.detect_views, shape.detect_centres
    run = np.arange(min(len(points), shape.points))
    samples = points.take(run + np.arange(views)[:, None] * len(points) // views, axis=0, mode="wrap")
    rank = round(_FLOOR_SHARE * (len(run) - 1))
    floor = np.partition(samples[0, :, 2], rank)[rank]
    centres = np.take_along_axis(samples, farthest_points(samples, centre_count)[..., None], axis=1)
    runs = samples.take(np.arange(shape.points - centre_count), axis=1, mode="wrap")  # few points repeat
    resident = torch.from_numpy(np.concatenate([runs, centres], axis=1)).to(device)
    order = torch.arange(shape.points - centre_count, shape.points, device=device).expand(views, -1)
    return Clouds(resident, resident[..., 2] - float(floor), order)
