"""What the views learn from: each photo's proposals, and the objects that have been located among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor

PHOTOS_AT_ONCE = 64


@dataclass(frozen=True)
class Bags:
    """Photos' proposals, padded to one length. All tensors are on one device."""

    inputs: tuple[Tensor, ...]
    """For each view, (photos, proposals, ...): what it sees of each proposal, in any floating type."""
    rects: Tensor
    """(photos, proposals, 4), as shares of the photo."""
    present: Tensor
    """(photos, proposals), false for padding."""
    tags: Tensor
    """(photos, tags), true where the photo has the tag."""

    def __len__(self) -> int:
        return len(self.rects)

    def __getitem__(self, photos: slice | Tensor) -> Bags:
        inputs = tuple(seen[photos] for seen in self.inputs)
        return Bags(inputs, self.rects[photos], self.present[photos], self.tags[photos])

    def slices(self) -> Iterator[slice]:
        """A few photos at a time, so that memory does not grow with photos times tags."""
        return (slice(start, start + PHOTOS_AT_ONCE) for start in range(0, len(self), PHOTOS_AT_ONCE))


@dataclass(frozen=True)
class Objects:
    """Located objects: any number for each tag of each photo, in any order."""

    photos: Tensor
    """(n,) indices into the bags."""
    tags: Tensor
    """(n,) indices."""
    rects: Tensor
    """(n, 4), as shares of the photo."""
    weights: Tensor
    """(n,) how far each is trusted: its score, for those that a model located."""
    fixed: Tensor
    """(n,) true for those that a person gave."""

    @classmethod
    def located(cls, photos: Tensor, tags: Tensor, rects: Tensor, weights: Tensor) -> Self:
        return cls(photos, tags, rects, weights, torch.zeros_like(photos, dtype=torch.bool))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.photos)

    def __getitem__(self, which: Tensor) -> Objects:
        return Objects(*(getattr(self, field.name)[which] for field in fields(self)))

    def overruled_by(self, given: Objects) -> Objects:
        """With `given` in place of whatever was located for the same tag of the same photo."""
        mine, theirs = (objects.photos * 2**31 + objects.tags for objects in (self, given))
        return Objects.joined([self[~torch.isin(mine, theirs)], given])
