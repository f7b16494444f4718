"""Which patches are background, learned without tags: the kinds of patch that often lie on a photo's border."""

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.studio.bank import Bank

CLUSTERS = 256
PATCHES_CLUSTERED = 40_000
ITERATIONS = 8


def backgroundness(bank: Bank) -> Tensor:
    """(photos, patches): how often the patch's cluster is on a border, where 1 is as often as by chance."""
    sample = F.normalize(bank.sample(PATCHES_CLUSTERED), dim=1)
    quick = sample.to(bank.dtype)
    centres = sample[: min(CLUSTERS, len(sample) // 100)]
    for _ in range(ITERATIONS):
        nearest = (quick @ centres.T.to(bank.dtype)).max(1).indices
        centres = F.normalize(torch.zeros_like(centres).index_add_(0, nearest, sample), dim=1)
    clusters = torch.cat([bank.respond(some, centres).max(1).indices for some in bank.slices()])
    on_border, anywhere = (clusters[which].bincount(minlength=len(centres)) for which in (bank.border, bank.real))
    return (on_border / anywhere.clamp(min=1) * bank.real.sum() / bank.border.sum())[clusters] * bank.real
