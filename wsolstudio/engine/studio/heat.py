"""Heat over the whole of each object: what sets a tag's telling patches apart from its own photos' background.

It is a linear discriminant, so it has a closed form, and a person's boxes can move it at no cost.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.studio.bank import Bank
from wsolstudio.engine.studio.telling import patch_logits

SHRINKAGE = 0.7
"""Added to the covariance. More spreads the heat over the whole object; less tells like tags apart."""
TELLING = (0.5, 0.7)
SURE = 3.0
"""A logit above this says no more. Without negative photos, a face would otherwise outshine its body."""
BACKGROUND = (0.7, 1.2)
PATCHES_FOR_COVARIANCE = 40_000


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


@dataclass(frozen=True)
class Contrast:
    objects: Tensor
    """(tags, channels): the mean patch of each tag's objects."""
    surroundings: Tensor
    """(tags, channels): the mean background patch of each tag's photos."""
    covariance: Tensor

    def filters(self) -> tuple[Tensor, Tensor]:
        """The weight and the bias with which a tag's background is 0 on average, and its objects are 1."""
        shrunk = self.covariance + SHRINKAGE * torch.eye(len(self.covariance))
        difference = self.objects - self.surroundings
        weight = torch.linalg.solve(shrunk, difference.T).T
        weight = weight / (weight * difference).sum(1, keepdim=True).clamp(min=1e-3)
        return weight, -(weight * self.surroundings).sum(1)


def measure_contrast(bank: Bank, backgroundness: Tensor, weight: Tensor, bias: Tensor) -> Contrast:
    sums = weight.new_zeros(2, *weight.shape)
    for some in bank.slices():
        real, behind = bank.real[some, None], backgroundness[some, None]
        logits = patch_logits(bank, some, weight, bias)
        low, high = (
            logits.masked_fill(~real, torch.inf).amin(2, keepdim=True),
            logits.amax(2, keepdim=True).clamp(max=SURE),
        )
        telling = ramp((logits - low) / (high - low).clamp(min=1e-6), *TELLING) * torch.exp(-behind)
        for total, shares in zip(sums, (telling, ramp(behind, *BACKGROUND)), strict=True):
            # Each photo counts the same, however large its object.
            shares = F.normalize(shares, p=1, dim=2) * bank.tagged[some, :, None]
            total += (shares.to(bank.dtype) @ bank.patches[some].to(bank.dtype)).float().sum(0)
    objects, surroundings = (sums / bank.tagged.sum(0).clamp(min=1)[:, None]).cpu()
    _, sample = bank.sample(PATCHES_FOR_COVARIANCE)
    return Contrast(objects, surroundings, (sample.T @ sample / len(sample)).cpu())


def compete(heat: Tensor, trusted: Tensor) -> Tensor:
    """(tags, rows, columns): each tag yields a patch to the extent that one of the `trusted` is hotter there."""
    return heat - (heat[trusted].amax(0) - heat).clamp(min=0)


def relative(heat: Tensor, least_peak: float = 1e-3) -> Tensor:
    """Each map from 0 to its own peak."""
    return (heat / heat.amax((-2, -1), keepdim=True).clamp(min=least_peak)).clamp(0, 1)
