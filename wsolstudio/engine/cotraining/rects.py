"""Arithmetic on tensors of rects, shaped (..., 4), as shares of the photo. Shapes broadcast."""

import torch
from torch import Tensor

from wsolstudio.core.picture import Picture

TINY = 1e-4
OFFSET_UNITS = (0.1, 0.1, 0.2, 0.2)
"""Fast R-CNN's: they bring a positive proposal's offsets to about one."""
LONGEST_OFFSET = 4.0


def in_pixels(picture: Picture) -> Tensor:
    """What a rect's shares are multiplied by to give pixels."""
    return torch.tensor([picture.width, picture.height] * 2)


def intersections(first: Tensor, second: Tensor) -> Tensor:
    width = torch.minimum(first[..., 2], second[..., 2]) - torch.maximum(first[..., 0], second[..., 0])
    height = torch.minimum(first[..., 3], second[..., 3]) - torch.maximum(first[..., 1], second[..., 1])
    return width.clamp(min=0) * height.clamp(min=0)


def overlaps(first: Tensor, second: Tensor) -> Tensor:
    """(...) intersections over unions; 0 where both are empty."""
    shared = intersections(first, second)
    return shared / (areas(first) + areas(second) - shared).clamp(min=TINY**2)


def areas(rects: Tensor) -> Tensor:
    return (rects[..., 2] - rects[..., 0]) * (rects[..., 3] - rects[..., 1])


def mean_overlap(rects: Tensor) -> Tensor:
    """(...) the mean IoU of each two of (views, ..., 4) rects; 1 for a single view."""
    if len(rects) < 2:
        return torch.ones_like(rects[0, ..., 0])
    first, second = torch.triu_indices(len(rects), len(rects), 1)
    return overlaps(rects[first], rects[second]).mean(0)


def offsets_between(rects: Tensor, goals: Tensor) -> Tensor:
    """What a box regressor learns: the shift of the centre, in sides, and the logarithm of each side's growth."""
    (centres, sides), (goal_centres, goal_sides) = _centred(rects), _centred(goals)
    offsets = torch.cat([(goal_centres - centres) / sides, (goal_sides / sides).log()], -1)
    return offsets / rects.new_tensor(OFFSET_UNITS)


def moved(rects: Tensor, offsets: Tensor) -> Tensor:
    """The inverse of `offsets_between`, kept inside the photo and never empty."""
    centres, sides = _centred(rects)
    shifts, growths = (offsets.clamp(-LONGEST_OFFSET, LONGEST_OFFSET) * rects.new_tensor(OFFSET_UNITS)).chunk(2, -1)
    centres, halves = (centres + shifts * sides).clamp(0, 1), sides * growths.exp() / 2
    return torch.cat([centres - halves, centres + halves], -1).clamp(0, 1)


def _centred(rects: Tensor) -> tuple[Tensor, Tensor]:
    return (rects[..., :2] + rects[..., 2:]) / 2, (rects[..., 2:] - rects[..., :2]).clamp(min=TINY)
