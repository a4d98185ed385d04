"""The model file: safetensors, which cannot carry code, with the Spec in its metadata."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import replacing
from ohda.runtime.limits import refuse_large

FORMAT_VERSION = 1


def save_model(network: VoteNet, path: Path) -> None:
    # One metadata key, because safetensors writes several in an order that changes from run to run.
    header = json.dumps({"version": FORMAT_VERSION} | network.spec.model_dump())
    with replacing(path) as partial:
        partial.write_bytes(save(network.state_dict(), {"ohda": header}))


def load_model(path: Path, device: torch.device) -> VoteNet:
    if not path.is_file():
        raise OhdaError(f"{path} is not a file. Name a model made by `dvc repro` or `ohda import-votenet`.")
    refuse_large(path)
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["ohda"])
            if (version := header.pop("version")) > FORMAT_VERSION:
                raise OhdaError(f"{path} has model format {version}, from a newer ohda. Upgrade ohda.")
            network = VoteNet(Spec.model_validate(header))
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (SafetensorError, AttributeError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise OhdaError(
            f"{path} is not a whole ohda model file. Copy it again or, if it is a VoteNet checkpoint,"
            " convert it with `ohda import-votenet`."
        ) from error
    refuse_non_finite(network, path)
    return network.to(device).eval()


def refuse_non_finite(network: VoteNet, origin: Path) -> None:
    """Such a network would find nothing in any scan, without a word."""
    if not all(tensor.isfinite().all() for tensor in network.state_dict().values()):
        raise OhdaError(f"{origin} has weights that are not finite. Copy it again, or train it again.")
