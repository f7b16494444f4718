"""Groups a photo's patches into regions that look alike, then those into ever larger ones."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

PLACE_WEIGHT = 1.0
"""How much being a photo's width apart counts, beside features of length one."""


@dataclass(frozen=True)
class Grouping:
    centres: Tensor
    """(parts, 2): the most typical patch of each part, as x and y shares."""
    masks: Tensor
    """(2 * parts - 1, rows, columns), boolean: the parts, then each union in the order in which it was made."""
    apartness: Tensor
    """For each mask, from 0 to 1: how unlike it is to the region that it was joined to."""


def describe_patches(features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each patch's looks, its place as x and y shares, and the two together."""
    rows, columns, _ = features.shape
    looks = F.normalize(features.flatten(0, 1) - features.mean((0, 1)) / 2, dim=1)
    ys, xs = torch.meshgrid((torch.arange(rows) + 0.5) / rows, (torch.arange(columns) + 0.5) / columns, indexing="ij")
    places = torch.stack([xs, ys], -1).view(-1, 2)
    return looks, places, torch.cat([looks, places * PLACE_WEIGHT], 1)


def group_patches(features: Tensor, parts: int) -> Grouping:
    rows, columns, _ = features.shape
    looks, places, points = describe_patches(features)
    centres = points[spread(points, min(parts, len(points)), torch.ones(len(points)))]
    for _ in range(2):
        members = F.one_hot(torch.cdist(points, centres).argmin(1), len(centres)).T.float()
        members = members[members.sum(1) > 0]
        centres = members @ points / members.sum(1, keepdim=True)
    typical = torch.cdist(centres, points).masked_fill(members == 0, torch.inf).argmin(1)
    masks = members.view(-1, rows, columns)
    return Grouping(places[typical], *_merge(masks, members @ looks))


def spread(points: Tensor, count: int, weights: Tensor) -> list[int]:
    """Each next point is the farthest, by weight, from those before it, so a small, distinct thing gets one."""
    array = points.numpy()
    lengths = (array**2).sum(1)
    chosen = [int(weights.argmax())]
    nearest = np.full(len(array), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, lengths + lengths[chosen[-1]] - 2 * array @ array[chosen[-1]])
        chosen.append(int((nearest * weights.numpy()).argmax()))
    return chosen


def _merge(parts: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
    """Join the two touching regions that look most alike until one is left."""
    grown = F.max_pool2d(parts[None], 3, 1, 1)[0]
    touching = (grown.flatten(1) @ parts.flatten(1).T > 0).numpy()
    np.fill_diagonal(touching, False)
    dots = (sums @ sums.T).numpy()
    masks = list(parts.bool().numpy())
    current = list(range(len(masks)))
    apartness = np.zeros(2 * len(masks), np.float32)
    while touching.any():
        lengths = np.sqrt(dots.diagonal().clip(1e-9))
        likeness = np.where(touching, dots / lengths / lengths[:, None], -np.inf)
        kept, gone = divmod(int(likeness.argmax()), len(dots))
        apartness[[current[kept], current[gone]]] = 1 - max(likeness[kept, gone], 0)
        masks.append(masks[current[kept]] | masks[current[gone]])
        current[kept] = len(masks) - 1
        dots[kept] += dots[gone]
        dots[:, kept] += dots[:, gone]
        touching[kept] = touching[:, kept] = touching[kept] | touching[gone]
        touching[gone] = touching[:, gone] = touching[kept, kept] = False
    return torch.from_numpy(np.stack(masks)), torch.from_numpy(apartness[: len(masks)])
