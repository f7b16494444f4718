"""From scored candidates to objects: every instance, each once."""

from dataclasses import dataclass

import torch
from torch import Tensor

from wsolstudio.engine.cotraining.rects import areas, intersections, overlaps
from wsolstudio.engine.studio.candidates import Candidates

SAME_OBJECT_IOU = 0.5


@dataclass(frozen=True)
class Picks:
    """Every tensor is (bags, picks), in the order of picking."""

    index: Tensor
    valid: Tensor
    merit: Tensor
    """The best score among the candidates for this object."""
    support: Tensor
    """About how many good candidates agree on it."""
    lead: Tensor
    """Its share of the probability among the candidates that it shuts out: parts, groups and near misses."""
    inside: Tensor
    """How much of its rect lies in that of an earlier pick."""

    @property
    def distinct(self) -> Tensor:
        """Valid, and not merely a piece of an earlier pick."""
        return self.valid & (self.inside < 0.8)


def pick_objects(candidates: Candidates, scores: Tensor, most: int, reach: float) -> Picks:
    """Take the candidate that its neighbours vote for most, drop those nested with it, and repeat.

    `scores` are logarithms. Picking stops at `reach` below a bag's best.
    """
    rects, bags = candidates.rects, torch.arange(len(candidates), device=scores.device)
    ious = overlaps(rects[:, :, None], rects[:, None])
    same = ious > SAME_OBJECT_IOU
    votes = ious * same
    rivals = candidates.nested | same | torch.eye(rects.shape[1], dtype=torch.bool, device=scores.device)
    scores = scores.masked_fill(~candidates.present, -torch.inf)
    top = scores.amax(1, keepdim=True)
    chances = (scores - top).exp().nan_to_num()
    free, inside = scores > top - reach, torch.zeros_like(scores)
    steps: list[tuple[Tensor, ...]] = []
    while len(steps) < most and (not steps or free.any()):
        left = chances * free
        index = ((votes @ left[..., None])[..., 0] * left**0.2).masked_fill(~free, -1).argmax(1)
        agreeing, shut_out = same[bags, index], rivals[bags, index]
        best = (left * agreeing).amax(1).clamp(min=1e-30)
        support = ((chances / best[:, None]).clamp(max=1).sqrt() * agreeing).sum(1)
        lead = (chances.sqrt() * agreeing).sum(1) / (chances.sqrt() * (shut_out | (ious[bags, index] > 0.2))).sum(
            1
        ).clamp(min=1e-15)
        steps.append((index, free[bags, index], best.log() + top[:, 0], support, lead, inside[bags, index]))
        free = free & ~shut_out
        inside = inside.maximum(intersections(rects, rects[bags, index, None]) / areas(rects).clamp(min=1e-8))
    return Picks(*(torch.stack(column, 1) for column in zip(*steps, strict=True)))
