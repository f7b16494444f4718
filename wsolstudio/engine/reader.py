"""The chain's first two links: a photo's features and proposals, from the cache or else from the models."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example
from wsolstudio.engine import cache, computing
from wsolstudio.engine.computing import Order
from wsolstudio.engine.packing import unpack_features, unpack_proposals
from wsolstudio.engine.workshop import UnreadablePhoto, Workshop
from wsolstudio.extensions.discovery import Kind, load_plugin
from wsolstudio.extensions.model import Model
from wsolstudio.extensions.proposals import Proposals

HINTS_COVERED = 0.5
"""Proposals are found again once less than this share of a tag's heat was among the hints that they were found with."""

NOTHING_READABLE = "None of the tagged photos could be read. Is their drive connected?"

Hinter = Callable[[Picture], Tensor]


@dataclass(frozen=True)
class Links:
    backbone: str
    proposals: str
    patches: int = 768
    """About how many patches a photo is cut into, whatever its shape."""


def grid_shape(picture: Picture, patches: int) -> tuple[int, int]:
    """Rows and columns of nearly square patches; even a panorama gets four of each."""
    columns = min(max(round(math.sqrt(patches * picture.width / picture.height)), 4), patches // 4)
    return round(patches / columns), columns


class Reader:
    """Tensors come back as float32 on the CPU, the same whether they were cached or not.

    Reading a photo that is not cached computes it alone; the `fill` methods compute a batch ahead, which is quicker.
    """

    def __init__(self, workshop: Workshop, links: Links) -> None:
        self.workshop = workshop
        self.links = links
        self.backbone = load_plugin(Kind.BACKBONE, links.backbone)
        self.source = load_plugin(Kind.PROPOSALS, links.proposals)

    def features(self, picture: Picture) -> Tensor:
        """(rows, columns, channels). Not to be changed in place."""
        return self.workshop.recall(self._read_features, picture, self.features_path(picture))

    def proposals(self, picture: Picture, hints: Tensor | None = None) -> Proposals:
        """`hints` are (tags, rows, columns) from 0 to 1. Proposals found with them belong to this project alone."""
        hints = hints if self.source.uses_hints else None
        arrays = cache.read(self.proposals_path(picture, hinted=hints is not None))
        if arrays is None or (hints is not None and not _covers(torch.from_numpy(arrays["hints"]) / 255, hints)):
            arrays = _only_one(self._propose({picture: (self.features(picture), hints)}))
        return unpack_proposals(arrays)

    def lacking_features(self, pictures: Sequence[Picture]) -> list[Picture]:
        """The entries of the others are kept from eviction for as long as the job runs."""
        return [picture for picture in pictures if not cache.claim(self.features_path(picture))]

    def lacking_proposals(self, pictures: Sequence[Picture], hinted: bool) -> list[Picture]:
        """As `lacking_features`."""
        return [picture for picture in pictures if not cache.claim(self.proposals_path(picture, hinted))]

    def fill_features(self, pictures: Sequence[Picture]) -> None:
        if missing := self.lacking_features(pictures):
            self._encode(missing)

    def fill_proposals(self, pictures: Sequence[Picture], hinter: Hinter | None = None) -> None:
        hinter = hinter if self.source.uses_hints else None
        inputs = {}
        for picture in self.lacking_proposals(pictures, hinted=bool(hinter)):
            with suppress(UnreadablePhoto):
                inputs[picture] = self.features(picture), hinter(picture) if hinter else None
        if inputs:
            self._propose(inputs)

    def cache_features(self, pictures: Sequence[Picture]) -> list[Picture]:
        """Returns the photos that could be read. The others are named to the user."""
        if missing := [Example(picture, None) for picture in self.lacking_features(pictures)]:
            for _ in self.workshop.go_through(missing, [self.backbone], self._fill, self._check, "Reading the photos"):
                pass
        return list(filter(self.workshop.is_readable, pictures))

    def features_path(self, picture: Picture) -> Path:
        return cache.entry_path(picture.key, self._identity(self.backbone), self.links.patches)

    def proposals_path(self, picture: Picture, hinted: bool = False) -> Path:
        hinted = hinted and self.source.uses_hints
        features = self._identity(self.backbone) if self.source.uses_features or hinted else None
        owner = self.workshop.project_id if hinted else None
        return cache.entry_path(picture.key, self._identity(self.source), self.links.patches, features, owner)

    def _read_features(self, picture: Picture, path: Path) -> Tensor:
        return unpack_features(cache.read(path) or _only_one(self._encode([picture])))

    def _fill(self, batch: Sequence[Example]) -> None:
        self.fill_features([example.picture for example in batch])

    def _check(self, example: Example) -> None:
        if not self.features_path(example.picture).exists():
            self.features(example.picture)

    def _identity(self, plugin: type[Model]) -> tuple[object, ...]:
        revisions = [weights.revision for weights in plugin.weights]
        hardware = (self.workshop.device.type, str(self.workshop.dtype))
        return plugin.__module__, plugin.__qualname__, plugin.version, revisions, hardware

    def _shape(self, picture: Picture) -> tuple[int, int]:
        return grid_shape(picture, self.links.patches)

    def _encode(self, pictures: Sequence[Picture]) -> computing.Results:
        orders = [Order(picture, self._shape(picture), self.features_path(picture)) for picture in pictures]
        return computing.encode(self.workshop, self.backbone, orders)

    def _propose(self, inputs: dict[Picture, tuple[Tensor, Tensor | None]]) -> computing.Results:
        orders = {
            Order(picture, self._shape(picture), self.proposals_path(picture, hints is not None)): (features, hints)
            for picture, (features, hints) in inputs.items()
        }
        return computing.propose(self.workshop, self.source, orders)


def aligned_features(readers: Sequence[Reader], picture: Picture) -> list[Tensor]:
    """What each reads of a photo, on the first one's grid, which is that of the proposals' masks."""
    first, *others = (reader.features(picture) for reader in readers)
    resized = (F.interpolate(other.permute(2, 0, 1)[None], first.shape[:2], mode="bilinear") for other in others)
    return [first, *(other[0].permute(1, 2, 0) for other in resized)]


def _only_one(results: computing.Results) -> cache.Arrays:
    [result] = results.values()
    if isinstance(result, UnreadablePhoto):
        raise result
    return result


def _covers(old_hints: Tensor, hints: Tensor) -> bool:
    near = F.max_pool2d(old_hints[None], 3, 1, 1) > 0.3
    weight = hints**4
    return bool(((weight * near).sum((1, 2)) >= HINTS_COVERED * weight.sum((1, 2))).all())
