"""Recognises tags that name no object, such as "holiday" or "2019"."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.studio.bank import Bank

FEWEST_PHOTOS = 12
"""With fewer photos that have a tag, or lack it, nothing is said of it."""
RIDGE = 1.0
CHANCE_AUC = 0.64
TOP_PATCHES = 32
SCENERY = 1.05
"""A tag's telling patches are scenery if their backgroundness is over this, while most tags' is well below."""


def tag_symptoms(bank: Bank, backgroundness: Tensor, telling_weight: Tensor) -> Tensor:
    """(tags, 2): how well each can be told in photos left out of training, and how much its patches are background.

    NaN where there are too few photos to say.
    """

    def on_background(some: slice) -> Tensor:
        top = bank.respond(some, telling_weight).masked_fill(~bank.real[some, None], -torch.inf).topk(TOP_PATCHES)
        return backgroundness[some].gather(1, top.indices.flatten(1)).view(top.indices.shape).mean(2)

    tagged = bank.tagged.cpu()
    scenery = (bank.per_photo(on_background).cpu() * tagged).sum(0) / tagged.sum(0)
    symptoms = torch.stack([_held_out_auc(bank), scenery], 1)
    symptoms[torch.minimum(tagged.sum(0), (1 - tagged).sum(0)) < FEWEST_PHOTOS] = torch.nan
    return symptoms


def non_objects(tags: Sequence[str], symptoms: Tensor) -> dict[str, str]:
    most_are_things = symptoms[:, 1].nanmedian() < 0.7
    found = {}
    for tag, (auc, scenery) in zip(tags, symptoms.tolist(), strict=True):
        if auc < CHANCE_AUC:
            found[tag] = "Nothing to be seen in its photos sets them apart from the others."
        elif scenery > SCENERY and most_are_things:
            found[tag] = "What its photos share is their background, not an object."
    return found


def _held_out_auc(bank: Bank) -> Tensor:
    """Of a ridge regression on whole photos, whose leave-one-out predictions have a closed form."""
    means = bank.per_photo(lambda some: bank.patches[some].float().mean(1))
    photos = torch.cat([means, bank.patches.amax(1).float()], 1).cpu().double()
    photos = F.normalize((photos - photos.mean(0)) / photos.std(0, correction=0).clamp(min=1e-6), dim=1)
    tagged = bank.tagged.cpu().double()
    # The constant in the kernel is an intercept.
    inverse = torch.linalg.inv(photos @ photos.T + 1 + RIDGE * torch.eye(len(photos)))
    held_out = tagged - inverse @ tagged / inverse.diagonal()[:, None]
    ranks = held_out.argsort(0).argsort(0) + 1
    having = tagged.sum(0)
    return (((ranks * tagged).sum(0) - having * (having + 1) / 2) / (having * (len(tagged) - having))).float()
