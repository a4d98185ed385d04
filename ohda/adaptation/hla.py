"""Holistic-level alignment (HLA, Eq. 3): proposals whose domain a discriminator cannot tell."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ohda.params.hla import Hla


class Adversary(nn.Module):
    """A domain discriminator behind a gradient reversal."""

    def __init__(self, features: int, settings: Hla) -> None:
        super().__init__()
        self.reversal, width = settings.reversal, settings.width
        self.layers = nn.Sequential(
            nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, source: Tensor, target: Tensor, progress: Tensor) -> dict[str, Tensor]:
        """The loss, which the discriminator lowers and the features raise, and the balanced accuracy."""
        reversal = self.reversal * ramp(progress)
        logits = self.layers(reverse_gradient(torch.cat([source, target]), reversal)).float()
        # Positive where the discriminator is right: source is 0 and target is 1.
        margins = -logits[: len(source)], logits[len(source) :]
        loss = torch.stack([-functional.logsigmoid(margin).mean() for margin in margins]).sum()
        accuracy = torch.stack([(margin > 0).float().mean() for margin in margins]).mean()
        return {"loss/domain": loss, "discriminator/accuracy": accuracy}


def reverse_gradient(features: Tensor, strength: Tensor) -> Tensor:
    """The identity, with its gradient multiplied by -strength."""
    return features.detach() + strength * (features.detach() - features)


def ramp(progress: Tensor) -> Tensor:
    """Ganin and Lempitsky's schedule from 0 to 1, which lets the discriminator learn before it is fought."""
    return torch.tanh(5 * progress)
