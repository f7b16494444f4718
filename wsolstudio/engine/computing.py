"""Puts a batch of photos through a model and into the cache."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.engine import cache
from wsolstudio.engine.packing import pack_features, pack_proposals
from wsolstudio.engine.workshop import UnreadablePhoto, Workshop
from wsolstudio.extensions.backbone import Backbone
from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.proposals import ProposalSource, Scene
from wsolstudio.imaging.pixels import read_pixels

PIXELS_A_PATCH = 20
"""Photos are decoded at no less than this, which is enough for every model."""
NO_PIXELS = np.zeros((0, 0, 3), np.uint8)

Results = dict[Path, cache.Arrays | UnreadablePhoto]


@dataclass(frozen=True)
class Order:
    picture: Picture
    shape: tuple[int, int]
    """Rows and columns of patches."""
    path: Path
    """Of the cache's entry."""


def encode(workshop: Workshop, backbone: type[Backbone], orders: Sequence[Order]) -> Results:
    def packed(model: Backbone, photos: Sequence[tuple[Order, Pixels]]) -> list[cache.Arrays]:
        return pack_features(model.encode_batch([pixels for _, pixels in photos], *photos[0][0].shape))

    results: Results = {}
    by_shape = defaultdict(list)
    for order, pixels in _decoded(orders, results):
        by_shape[order.shape].append((order, pixels))
    for photos in by_shape.values():
        for (order, _), arrays in zip(photos, workshop.run_batches(backbone, packed, photos), strict=True):
            cache.write(order.path, arrays)
            results[order.path] = arrays
    return results


def propose(
    workshop: Workshop, source: type[ProposalSource], orders: dict[Order, tuple[Tensor, Tensor | None]]
) -> Results:
    """Each order comes with its photo's features and hints."""
    results: Results = {}
    decoded = _decoded(list(orders), results) if source.uses_pixels else ((order, NO_PIXELS) for order in orders)
    scenes = {order: Scene(pixels, *orders[order]) for order, pixels in decoded}
    found = workshop.run_batches(source, source.propose_batch, list(scenes.values()))
    for (order, scene), proposals in zip(scenes.items(), found, strict=True):
        arrays = pack_proposals(proposals)
        if scene.hints is not None:
            arrays["hints"] = (scene.hints.amax(0) * 255).to(torch.uint8).numpy()
        cache.write(order.path, arrays, compress=True)
        results[order.path] = arrays
    return results


def _decoded(orders: Sequence[Order], failures: Results) -> Iterator[tuple[Order, Pixels]]:
    for order in orders:
        rows, columns = order.shape
        try:
            yield order, read_pixels(order.picture, at_least=round((rows * columns) ** 0.5 * PIXELS_A_PATCH))
        except StudioError as error:
            failures[order.path] = UnreadablePhoto(str(error))
