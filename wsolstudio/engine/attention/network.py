"""Section 3: one attention network for each tag, all of them in one batched head."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.engine.cotraining.view import as_input
from wsolstudio.engine.devices import mixed_precision
from wsolstudio.engine.regions.dropout import SharedDropout

DROPOUT = 0.8


class AttentionNetwork(nn.Module):
    log_odds: Tensor
    """Of each tag among the training photos. Training evens the odds, so they are added back for a probability."""

    def __init__(self, channels: int, tags: int) -> None:
        super().__init__()
        self.dropout = SharedDropout(DROPOUT)
        self.attention = nn.Linear(channels, tags, bias=False)  # A bias would cancel in the softmax.
        self.classifier = nn.Linear(channels, tags)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        self.register_buffer("log_odds", torch.zeros(tags))

    def forward(self, features: Tensor, objectness: Tensor) -> tuple[Tensor, Tensor]:
        """The attention s, (photos, tags, proposals), and the whole photo's score f, (photos, tags).

        `features` are (photos, proposals, channels), and `objectness` (photos, proposals) is added to g.
        """
        with mixed_precision(features.device):
            x = as_input(features)
            g = self.attention(self.dropout(x)).float().mT  # Equation 1a.
            evidence = self.classifier(self.dropout(x)).float().mT
        s = (g + objectness[:, None]).softmax(2)  # Equation 1b.
        # Equation 2. The classifier is linear, so w·Σ s x = Σ s w·x, and no tag's z has to be formed.
        return s, (s * evidence).sum(2)


def logistic_loss(scores: Tensor, tags: Tensor, shares: Tensor) -> Tensor:
    """Equation 3, as a mean over the tags.

    The paper draws as many negatives as a tag has positives. Here each half weighs the same instead, by the
    (tags,) `shares` of photos that have the tag: the same loss on average, and all tags can share a mini-batch.
    """
    y = torch.where(tags, 1.0, -1.0)
    return (F.softplus(-y * scores) * torch.where(tags, 0.5 / shares, 0.5 / (1 - shares))).mean()


def guidance_loss(attention: Tensor, on_object: Tensor, shares: Tensor) -> Tensor:
    """Not in the paper: where a person boxed a tag, its attention should be on the proposals that match their boxes.

    Both are (photos, tags, proposals). Such a photo weighs as a positive does in `logistic_loss`.
    """
    guided = on_object.any(2)
    return -((attention * on_object).sum(2).clamp(min=1e-6).log() * guided * 0.5 / shares).mean()
