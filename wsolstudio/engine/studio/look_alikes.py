"""Tells apart tags that look alike and share a photo, as a king and a queen do in a hand of cards.

The views learn such a photo's swapped boxes by heart. A linear discriminant that has not seen the photo cannot.
"""

import zlib
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.core.picture import Picture
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.studio.candidates import Candidates

FOLDS = 5
SHRINKAGE = 0.2
SOFTNESS = 4.0
"""A discriminant in hundreds of dimensions is far too sure of itself."""
WEIGHT = 3.0
MOST_COST = 8.0
FEWEST_OBJECTS = 5
TOGETHER = 0.8
"""A tag that is on this share of another's photos may well name the same objects, as "animal" does those of "dog"."""


def fold_of(picture: Picture) -> int:
    return zlib.crc32(picture.key.encode()) % FOLDS


@dataclass(frozen=True)
class LookAlikes:
    """Each tensor starts with (folds, tags), and was learned without that fold's photos."""

    weight: Tensor
    bias: Tensor
    rivals: Tensor
    """(folds, tags, tags): whether an object of the one cannot be of the other. True for a tag and itself."""

    def costs(self, picture: Picture, candidates: Candidates) -> Tensor:
        """(bags, candidates): how much more each looks like another of the photo's tags than like its own."""
        fold, tags = fold_of(picture), candidates.tags
        logits = F.linear(candidates.own_looks(), self.weight[fold, tags], self.bias[fold, tags])
        shares = logits.masked_fill(~self.rivals[fold, tags][:, None, tags], -torch.inf).log_softmax(2)
        return (-WEIGHT * shares.diagonal(dim1=0, dim2=2).T).clamp(max=MOST_COST)


def learn_look_alikes(objects: Objects, looks: Tensor, folds: Tensor, tagged: Tensor) -> LookAlikes:
    """`looks` and `folds` are those of the `objects`; `tagged` is (photos, tags)."""
    identity = torch.eye(tagged.shape[1], dtype=torch.bool)
    shared = tagged.T.float() @ tagged.float()
    apart = shared < TOGETHER * shared.diagonal().minimum(shared.diagonal()[:, None])
    parts = []
    for fold in range(FOLDS):
        weights = (objects.weights * (folds != fold))[:, None]
        members = identity[objects.tags] * weights
        means = members.T @ looks / members.sum(0)[:, None].clamp(min=1e-3)
        strays = looks - means[objects.tags]
        scatter = (strays * weights).T @ strays / weights.sum().clamp(min=1e-3)
        ridge = SHRINKAGE * scatter.diagonal().mean().clamp(min=1e-3) * torch.eye(len(scatter))
        weight = torch.linalg.solve(scatter + ridge, means.T).T / SOFTNESS
        known = members.sum(0) >= FEWEST_OBJECTS
        parts.append((weight, -(weight * means).sum(1) / 2, (apart & known & known[:, None]) | identity))
    return LookAlikes(*map(torch.stack, zip(*parts, strict=True)))
