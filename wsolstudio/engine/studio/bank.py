"""The training sample's patch features, held in memory as one tensor."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from wsolstudio.core.run import Example
from wsolstudio.engine.reader import Reader, grid_shape

PHOTOS_FOR_STATISTICS = 200


@dataclass(frozen=True)
class Bank:
    patches: Tensor
    """(photos, patches, channels), standardised, in bfloat16, padded with zeros."""
    real: Tensor
    """(photos, patches): false on the padding."""
    border: Tensor
    """(photos, patches): true on the outermost patches."""
    photo_means: Tensor
    shapes: list[tuple[int, int]]
    tagged: Tensor
    """(photos, tags): 1 where the photo has the tag."""
    mean: Tensor
    deviation: Tensor


def load_bank(reader: Reader, examples: Sequence[Example], tags: Sequence[str]) -> Bank:
    workshop = reader.workshop
    pictures = [example.picture for example in examples]
    some = pictures[:: max(len(pictures) // PHOTOS_FOR_STATISTICS, 1)]
    sample = torch.cat([reader.features(picture).flatten(0, 1)[::7].clone() for picture in some])
    mean, deviation = sample.mean(0), sample.std(0).clamp(min=1e-4)

    shapes = [grid_shape(picture, reader.links.patches) for picture in pictures]
    most = max(rows * columns for rows, columns in shapes)
    patches = torch.zeros(len(pictures), most, len(mean), dtype=torch.bfloat16)
    real, border = torch.zeros(2, len(pictures), most, dtype=torch.bool)
    photo_means = torch.zeros(len(pictures), len(mean))

    def load(index: int) -> None:
        features = reader.features(pictures[index]).sub_(mean).div_(deviation)
        rows, columns = shapes[index]
        patches[index, : rows * columns] = features.flatten(0, 1)
        photo_means[index] = features.mean((0, 1))
        real[index, : rows * columns] = border[index, : rows * columns] = True
        border[index, : rows * columns].view(rows, columns)[1:-1, 1:-1] = False

    for _ in workshop.monitor.track(workshop.each(load, range(len(pictures))), "Loading features", len(pictures)):
        pass
    tagged = torch.tensor([[tag in (example.tags or ()) for tag in tags] for example in examples]).float()
    patches, real, border, photo_means, tagged = (
        tensor.to(workshop.device) for tensor in (patches, real, border, photo_means, tagged)
    )
    return Bank(patches, real, border, photo_means, shapes, tagged, mean, deviation)
