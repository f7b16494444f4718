"""Which patches are background, learned without tags: the kinds of patch that often lie on a photo's border."""

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.studio.bank import PHOTO_MEAN_SHARE, Bank

CLUSTERS = 256
CLUSTERINGS = 2
PATCHES_CLUSTERED = 40_000
ITERATIONS = 8


def backgroundness(bank: Bank) -> Tensor:
    """(photos, patches): how often the patch's cluster is on a border, where 1 is as often as by chance."""
    # With their photos' means back in them, patches of a plain texture cluster by looks and not by place.
    sums = bank.per_photo(lambda some: bank.patches[some].sum(1, dtype=torch.float32))
    means = sums / bank.real.sum(1, keepdim=True) * PHOTO_MEAN_SHARE / (1 - PHOTO_MEAN_SHARE)
    return torch.stack([_by_one_clustering(bank, means) for _ in range(CLUSTERINGS)]).mean(0)


def _by_one_clustering(bank: Bank, means: Tensor) -> Tensor:
    photos, patches = bank.sample(PATCHES_CLUSTERED)
    sample = F.normalize(patches + means[photos], dim=1)
    quick = sample.to(bank.dtype)
    centres = sample[: min(CLUSTERS, len(sample) // 100)]
    for _ in range(ITERATIONS):
        nearest = (quick @ centres.T.to(bank.dtype)).max(1).indices
        centres = F.normalize(torch.zeros_like(centres).index_add_(0, nearest, sample), dim=1)
    clusters = bank.per_photo(
        lambda some: bank.respond(some, centres).mT.add_((means[some] @ centres.T)[:, None]).max(2).indices
    )
    on_border, anywhere = (clusters[which].bincount(minlength=len(centres)) for which in (bank.border, bank.real))
    return (on_border / anywhere.clamp(min=1) * bank.real.sum() / bank.border.sum())[clusters] * bank.real
