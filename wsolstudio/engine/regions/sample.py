"""Photos' pooled proposals, side by side, as a head is trained on them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from wsolstudio.core.box import Rect
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example
from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rects import in_pixels
from wsolstudio.engine.regions.pooling import Pools

STORED = torch.bfloat16
NEVER = -1e4
"""The objectness of padding: nothing after a softmax, and unlike minus infinity, never NaN."""
FEWEST_NEGATIVES = 0.1
FEWEST_STEPS = 50
STEPS_A_ROOT = 16
BACKDROP = 1.25
"""A proposal is taken for backdrop if it holds this many times more of the photo's border than of its area."""


@dataclass(frozen=True)
class Described:
    """One photo's proposals. Each tensor starts with (proposals,)."""

    inputs: tuple[Tensor, ...]
    rects: Tensor
    objectness: Tensor
    backdrop: Tensor

    @classmethod
    def of(cls, pools: Pools, describe: Callable[[Pools], Sequence[Tensor]]) -> Described:
        inputs = tuple(seen.to(STORED) for seen in describe(pools))
        return cls(inputs, pools.rects, pools.objectness, pools.border > BACKDROP * pools.area)


@dataclass(frozen=True)
class Sample:
    bags: Bags
    objectness: Tensor
    """(photos, proposals), as `Pools.objectness`."""
    backdrop: Tensor
    """(photos, proposals), true for those that are probably no object."""

    @classmethod
    def stack(cls, photos: Iterable[Described], tags: Tensor, length: int) -> Sample:
        """On the device of (photos, tags) `tags`. Filled as the photos come, so that they are in memory only once."""
        tensors: list[Tensor] = []
        for index, photo in enumerate(photos):
            parts = (torch.ones_like(photo.backdrop), photo.rects, photo.objectness, photo.backdrop, *photo.inputs)
            tensors = tensors or [tags.new_zeros(len(tags), length, *p.shape[1:], dtype=p.dtype) for p in parts]
            for tensor, part in zip(tensors, parts, strict=True):
                tensor[index, : len(part)] = part
        present, rects, objectness, backdrop, *inputs = tensors
        return cls(Bags(tuple(inputs), rects, present, tags), objectness.masked_fill(~present, NEVER), backdrop)

    def steps(self, most: int) -> int:
        """How long to learn from the tags. Given longer, a head learns a few photos by heart, by any region of each."""
        return min(max(round(STEPS_A_ROOT * math.sqrt(len(self.bags))), FEWEST_STEPS), most)

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """A mini-batch: its photos' indices, their proposals' objectness, and their tags.

        Where a tag has too few photos without it, some photos are shown as their backdrop alone, with no tag.
        """
        photos = torch.randint(len(self.bags), (count,), device=self.objectness.device)
        bare = (torch.rand_like(photos, dtype=torch.float32) < self.bare_share) & self.backdrop[photos].any(1)
        objectness = self.objectness[photos].masked_fill(bare[:, None] & ~self.backdrop[photos], NEVER)
        return photos, objectness, self.bags.tags[photos] & ~bare[:, None]

    @cached_property
    def bare_share(self) -> float:
        return 0.5 if self.bags.tags.float().mean(0).max() > 1 - FEWEST_NEGATIVES else 0.0

    @cached_property
    def tag_shares(self) -> Tensor:
        """(tags,) how often `draw` gives each tag; never quite 0 or 1."""
        shown = 1 - self.bare_share * self.backdrop.any(1, keepdim=True)
        return ((self.bags.tags * shown).sum(0) + 0.5) / (len(self.bags) + 1)


def as_shares(rects: Sequence[Rect], picture: Picture) -> Tensor:
    return torch.tensor(rects).view(-1, 4) / in_pixels(picture)


def given_objects(examples: Sequence[Example], tags: Sequence[str], device: torch.device) -> Objects:
    """The boxes that a person confirmed. A box round a crowd does not show what one object looks like."""
    photos, numbers, rects = [], [], [torch.zeros(0, 4)]
    for index, example in enumerate(examples):
        for box in example.decisions:
            if box.state.confirmed and not box.crowd and box.tag in (example.tags or ()):
                photos.append(index)
                numbers.append(tags.index(box.tag))
                rects.append(as_shares([box.rect], example.picture))
    indices = torch.tensor([photos, numbers], dtype=torch.long, device=device)
    ones = torch.ones(len(photos), device=device)
    return Objects(indices[0], indices[1], torch.cat(rects).to(device), ones, ones.bool())
