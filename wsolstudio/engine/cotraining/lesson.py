"""From located objects to what a view is taught of each proposal, its mini-batches and its loss."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rects import offsets_between, overlaps

POSITIVE_IOU = 0.5
NEGATIVE_IOU = 0.1
UNKNOWN = -1
"""The label of a proposal far from every located object. It may be background or another object of the photo's tags."""
SHARES = (0.25, 0.5, 0.25)
"""Of positive, hard negative and unknown proposals in a mini-batch."""


@dataclass(frozen=True)
class Lesson:
    """Each tensor starts with (photos, proposals)."""

    labels: Tensor
    """A tag's index; the number of tags, for background; or `UNKNOWN`."""
    weights: Tensor
    offsets: Tensor
    rates: Tensor
    """How likely each is to be drawn, up to a factor; 0 for padding."""


def prepare_lesson(bags: Bags, objects: Objects, positive_iou: float = POSITIVE_IOU) -> Lesson:
    """Each proposal takes after the object that it overlaps most, as in Fast R-CNN."""
    ious = overlaps(bags.rects[objects.photos], objects.rects[:, None])
    owners = objects.photos[:, None].expand_as(ious)
    best = torch.zeros_like(bags.rects[..., 0]).scatter_reduce(0, owners, ious, "amax")
    numbers = torch.arange(1, len(objects) + 1, device=ious.device)[:, None] * (ious == best[objects.photos])
    nearest = torch.zeros_like(best).scatter_reduce(0, owners, numbers.float(), "amax").long()

    def of_nearest(values: Tensor) -> Tensor:
        return torch.cat([values.new_zeros(1, *values.shape[1:]), values])[nearest]

    positive, unknown = best >= positive_iou, best < NEGATIVE_IOU
    labels = torch.where(positive, of_nearest(objects.tags), bags.tags.shape[1]).masked_fill(unknown, UNKNOWN)
    kinds = torch.stack([positive, ~positive & ~unknown, unknown], -1) & bags.present[..., None]
    return Lesson(
        labels,
        weights=of_nearest(objects.weights).masked_fill(unknown, 1) * bags.present,
        offsets=offsets_between(bags.rects, of_nearest(objects.rects)) * positive[..., None],
        rates=(kinds * best.new_tensor(SHARES) / kinds.sum(1, keepdim=True).clamp(min=1)).sum(-1),
    )


@dataclass(frozen=True)
class Draw:
    """The chance in a mini-batch. Views that share one see the same photos and, as far as can be, proposals."""

    photos: Tensor
    keys: Tensor

    @classmethod
    def random(cls, bags: Bags, photos: int) -> Draw:
        device = bags.rects.device
        keys = torch.rand(photos, bags.present.shape[1], device=device) + 1e-9
        return cls(torch.randint(len(bags), (photos,), device=device), keys)

    def batch(self, lesson: Lesson, size: int) -> tuple[Tensor, Tensor]:
        """The photo and the proposal of each of `size` samples."""
        priorities = (lesson.rates[self.photos] / self.keys).flatten()
        chosen = priorities.topk(min(size, len(priorities)), sorted=False).indices
        return self.photos[chosen // self.keys.shape[1]], chosen % self.keys.shape[1]


def weighted_loss(
    logits: Tensor, offsets: Tensor, labels: Tensor, goals: Tensor, weights: Tensor, photo_tags: Tensor
) -> tuple[Tensor, Tensor]:
    """Equation 3 on both branches: the classifier's and the regressor's loss, as means over a mini-batch.

    Of an unknown proposal, which the paper leaves out, it asks only that it be no tag that its photo lacks.
    """
    background = logits.shape[1] - 1
    named = labels[:, None] == torch.arange(background + 1, device=labels.device)
    allowed = torch.where(labels[:, None] == UNKNOWN, F.pad(photo_tags, (0, 1), value=True), named)
    surprise = logits.logsumexp(1) - logits.masked_fill(~allowed, -torch.inf).logsumexp(1)
    misplacement = F.smooth_l1_loss(offsets, goals, reduction="none").sum(1) * named[:, :background].any(1)
    return (weights * surprise).mean(), (weights * misplacement).mean()
