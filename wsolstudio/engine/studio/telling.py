"""A linear classifier on each patch, learned from the tags. It finds the most telling parts of each object."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.descent import descend
from wsolstudio.engine.studio.bank import Bank

STEPS = 300
FEWEST_STEPS = 100
BATCH = 32
RATE = 1e-2
DECAY = 1.0
DROPOUT = 0.3
POOLED_SHARES = (1 / 96, 1 / 24, 1 / 6)
"""A photo's logit is the mean over its top patches, at three sizes since objects come in all sizes."""
BACKGROUND = 0.7
RARE = 0.07
"""A tag on a smaller share of the photos starts from its own odds."""
PADDING = -30.0


def top_means(maps: Tensor) -> Tensor:
    """(..., 3) of (..., patches)."""
    counts = [max(round(share * maps.shape[-1]), 1) for share in POOLED_SHARES]
    top = maps.topk(counts[-1]).values
    return torch.stack([top[..., :count].mean(-1) for count in counts], -1)


def patch_logits(bank: Bank, photos: slice | Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """(photos, tags, patches)."""
    return (bank.respond(photos, weight) + bias[:, None]).masked_fill(~bank.real[photos, None], PADDING)


def train_telling(bank: Bank, backgroundness: Tensor, monitor: Monitor) -> tuple[Tensor, Tensor]:
    """The weight (tags, channels) and the bias. Background patches are negatives too, so that one tag is enough."""
    head = nn.Linear(bank.patches.shape[2], bank.tagged.shape[1], device=bank.tagged.device)
    nn.init.zeros_(head.weight)
    # From even odds, the quickest way down for a rare tag would be to flatten its map, and it might never recover.
    shares = bank.tagged.mean(0)
    head.bias.data = shares.logit(1e-4) * (shares < RARE)
    # A photo is drawn more often if it has a rare tag.
    rarity = (bank.tagged / bank.tagged.sum(0).clamp(min=1)).amax(1).clamp(min=1 / len(bank.tagged)).sqrt()

    def loss() -> Tensor:
        batch = rarity.multinomial(min(BATCH, len(rarity)))
        logits = patch_logits(bank, batch, head.weight * F.dropout(torch.ones_like(head.weight[0]), DROPOUT), head.bias)
        pooled = top_means(logits)
        behind = (backgroundness[batch, None] > BACKGROUND).float()
        tags_loss = F.binary_cross_entropy_with_logits(pooled, bank.tagged[batch, :, None].expand_as(pooled))
        return tags_loss + (F.softplus(logits) * behind).mean() / behind.mean().clamp(min=1e-6)

    steps = min(STEPS, FEWEST_STEPS + 2 * len(rarity))
    descend(head, loss, steps, RATE, DECAY, monitor, "Learning the tags")
    return head.weight.detach(), head.bias.detach()
