"""The training sample's patch features, standardised and held in memory as one tensor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from wsolstudio.core.picture import Picture
from wsolstudio.engine.reader import Reader, aligned_features, grid_shape

PHOTOS_FOR_STATISTICS = 200
MOST_CHANNELS = 384
PHOTOS_AT_ONCE = 16
PHOTO_MEAN_SHARE = 0.5
"""Every patch carries something of its whole photo, which would let a tank or a sky give the tag away."""


@dataclass(frozen=True)
class Standard:
    mean: Tensor
    scale: Tensor
    axes: Tensor
    """They span the leading principal components of features with too many channels; empty for any others."""

    @classmethod
    def fit(cls, patches: Tensor) -> Standard:
        mean, scale = patches.mean(0), 1 / patches.std(0).clamp(min=1e-4)
        if len(mean) <= MOST_CHANNELS:
            return cls(mean, scale, torch.zeros(0))
        scaled = (patches - mean) * scale
        variances, axes = (part[..., -MOST_CHANNELS:] for part in torch.linalg.eigh(scaled.T @ scaled / len(scaled)))
        # Adam steps as far along every channel. On the principal axes themselves it would favour the faint ones, and
        # find a part of each object in place of the whole.
        turn = torch.linalg.qr(torch.randn(MOST_CHANNELS, MOST_CHANNELS, generator=torch.Generator().manual_seed(0))).Q
        return cls(mean, scale, axes @ turn / variances.mean().clamp(min=1e-4).sqrt())

    def __call__(self, features: Tensor) -> Tensor:
        """(rows, columns, channels) of one photo."""
        centre = self.mean + PHOTO_MEAN_SHARE * (features.mean((0, 1)) - self.mean)
        scaled = (features - centre).mul_(self.scale)
        return scaled @ self.axes if len(self.axes) else scaled


@dataclass(frozen=True)
class Bank:
    patches: Tensor
    """(photos, patches, channels) in bfloat16, padded with zeros."""
    real: Tensor
    """(photos, patches): false on the padding."""
    border: Tensor
    """(photos, patches): true on the outermost patches."""
    tagged: Tensor
    """(photos, tags): 1 where the photo has the tag."""
    dtype: torch.dtype
    """In which products with the patches are quickest."""

    def slices(self) -> list[slice]:
        return [slice(start, start + PHOTOS_AT_ONCE) for start in range(0, len(self.patches), PHOTOS_AT_ONCE)]

    def per_photo(self, work: Callable[[slice], Tensor]) -> Tensor:
        """What `work` gives for each of the `slices`, joined.

        No part is kept apart: small ones left between the large temporaries fragment the heap by gigabytes.
        """
        first, *others = self.slices()
        part = work(first)
        joined = part.new_empty(len(self.patches), *part.shape[1:])
        joined[first] = part
        for some in others:
            joined[some] = work(some)
        return joined

    def respond(self, photos: slice | Tensor, weights: Tensor) -> Tensor:
        """(photos, filters, patches) dot products with (filters, channels) weights."""
        weights = weights.to(self.dtype)
        if not self.patches.is_cpu:
            return (weights @ self.patches[photos].to(self.dtype).mT).float()
        # One photo stays in the processor's cache, which is twice as fast.
        numbers = torch.arange(len(self.patches))[photos].tolist()
        return torch.stack([weights @ self.patches[number].to(self.dtype).T for number in numbers]).float()

    def sample(self, count: int) -> tuple[Tensor, Tensor]:
        """The photos of some patches at random, and those patches."""
        real = self.real.nonzero()
        photos, places = real[torch.randperm(len(real))[:count]].unbind(1)
        return photos, self.patches[photos, places].float()


def joined_features(readers: Sequence[Reader], picture: Picture) -> Tensor:
    return torch.cat(aligned_features(readers, picture), 2)


def load_bank(readers: Sequence[Reader], pictures: Sequence[Picture], tagged: Tensor) -> tuple[Bank, Standard]:
    workshop = readers[0].workshop
    some = pictures[:: max(len(pictures) // PHOTOS_FOR_STATISTICS, 1)]
    standard = Standard.fit(torch.cat([joined_features(readers, one).flatten(0, 1)[::7].clone() for one in some]))

    shapes = [grid_shape(picture, readers[0].links.patches) for picture in pictures]
    most = max(rows * columns for rows, columns in shapes)
    patches = torch.zeros(len(pictures), most, min(len(standard.mean), MOST_CHANNELS), dtype=torch.bfloat16)
    real, border = torch.zeros(2, len(pictures), most, dtype=torch.bool)

    def load(index: int) -> None:
        rows, columns = shapes[index]
        patches[index, : rows * columns] = standard(joined_features(readers, pictures[index])).flatten(0, 1)
        real[index, : rows * columns] = border[index, : rows * columns] = True
        border[index, : rows * columns].view(rows, columns)[1:-1, 1:-1] = False

    for _ in workshop.monitor.track(workshop.each(load, range(len(pictures))), "Loading features", len(pictures)):
        pass
    device, dtype = workshop.device, torch.bfloat16 if workshop.dtype == torch.bfloat16 else torch.float32
    return Bank(patches.to(device), real.to(device), border.to(device), tagged.to(device), dtype), standard
