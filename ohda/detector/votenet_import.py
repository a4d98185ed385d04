"""Converting a checkpoint of facebookresearch/votenet."""

import zipfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ohda.detector.model_file import refuse_non_finite
from ohda.detector.votenet import VoteNet
from ohda.detector.votenet_heads import SCANNET, SUNRGBD
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import refuse_large, refuse_unpacking

_SPEC_BY_OUTPUT_WIDTH = {97: SCANNET, 79: SUNRGBD}
_OUTPUTS = {"vote": "vgen.conv3", "output": "pnet.conv3"}


def import_votenet(path: Path) -> VoteNet:
    theirs = _read_weights(path)
    try:
        spec = _SPEC_BY_OUTPUT_WIDTH[len(theirs["pnet.conv3.bias"])]
        if "mean_sizes" in theirs:
            spec = spec.model_validate(spec.model_dump() | {"size_templates": theirs["mean_sizes"].tolist()})
        network = VoteNet(spec)
        network.load_state_dict(_renamed(theirs))
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise OhdaError(
            f"{path} does not have the layers of facebookresearch/votenet with its ScanNet or SUN RGB-D"
            " head, the height feature and no colour. Only those checkpoints can be imported."
        ) from error
    refuse_non_finite(network, path)
    if not spec.aligned:
        _turn_headings_counter_clockwise(network)
    return network.eval()


def reference_layers() -> dict[str, tuple[str, str]]:
    """Each of our Dense layers, with the reference's names for its convolution and its BatchNorm."""
    point_nets = {f"backbone.down.{level}": f"backbone_net.sa{level + 1}" for level in range(4)}
    point_nets["grouping"] = "pnet.vote_aggregation"
    shared = {
        f"{ours}.net.{name}": f"{theirs}.mlp_module.layer{depth}"
        for ours, theirs in point_nets.items()
        for depth, name in enumerate(("first", "second", "last"))
    }
    for level, depth in np.ndindex(2, 2):
        shared[f"backbone.up.{level}.{depth}"] = f"backbone_net.fp{level + 1}.mlp.layer{depth}"
    layers = {ours: (f"{theirs}.conv", f"{theirs}.bn.bn") for ours, theirs in shared.items()}
    for ours, theirs in (("voting", "vgen"), ("head", "pnet")):
        for depth in range(2):
            layers[f"{ours}.{depth}"] = f"{theirs}.conv{depth + 1}", f"{theirs}.bn{depth + 1}"
    return layers


def _read_weights(path: Path) -> dict[str, Tensor]:
    refuse_large(path)
    with path.open("rb") as file:
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    refuse_unpacking(sum(member.file_size for member in archive.infolist()))
            if path.suffix.lower() == ".npz":
                weights = {name: torch.from_numpy(array) for name, array in np.load(file).items()}
            else:
                checkpoint = torch.load(file, map_location="cpu", weights_only=True)
                weights = checkpoint.get("model_state_dict", checkpoint)
            return {name.removeprefix("module."): tensor for name, tensor in weights.items()}
        except Exception as error:  # on a damaged file, parsers raise almost anything
            raise OhdaError(
                f"{path} is cut short, is no checkpoint, unpacks to over the limit, or holds more than"
                " tensors and could run code. Copy it again, or save its state dict alone as .pth or .npz."
            ) from error


def _renamed(theirs: dict[str, Tensor]) -> dict[str, Tensor]:
    ours = {}
    for name, (convolution, norm) in reference_layers().items():
        ours[f"{name}.linear.weight"] = theirs[f"{convolution}.weight"].flatten(1)
        for part in ("weight", "bias", "running_var"):
            ours[f"{name}.norm.{part}"] = theirs[f"{norm}.{part}"]
        # A bias before a BatchNorm only shifts the mean that the BatchNorm takes away.
        ours[f"{name}.norm.running_mean"] = theirs[f"{norm}.running_mean"] - theirs.get(
            f"{convolution}.bias", 0
        )
    for name, convolution in _OUTPUTS.items():
        ours[f"{name}.weight"] = theirs[f"{convolution}.weight"].flatten(1)
        ours[f"{name}.bias"] = theirs[f"{convolution}.bias"]
    return ours


@torch.no_grad()
def _turn_headings_counter_clockwise(network: VoteNet) -> None:
    """The reference's heading is clockwise: its bin b is our bin -b, with the residual negated."""
    mirrored = -torch.arange(network.spec.heading_bins)
    for parameter in network.output.parameters():
        logits, residuals = parameter.split(network.output_widths)[2:4]
        logits.copy_(logits[mirrored])
        residuals.copy_(-residuals[mirrored])
