"""The chain's first two links: a photo's features and proposals, from the cache or else from the models."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.engine import cache
from wsolstudio.engine.packing import pack_features, pack_proposals, unpack_features, unpack_proposals
from wsolstudio.engine.workshop import Workshop
from wsolstudio.extensions import model
from wsolstudio.extensions.discovery import Kind, load_plugin
from wsolstudio.extensions.proposals import Proposals
from wsolstudio.imaging.pixels import read_pixels

PIXELS_A_PATCH = 20
"""Photos are decoded at no less than this, which is enough for every model."""
HINTS_COVERED = 0.5
"""Proposals are found again once less than this share of a tag's heat was among the hints that they were found with."""

NOTHING_READABLE = "None of the tagged photos could be read. Is their drive connected?"

Hinter = Callable[[Picture], Tensor]


class UnreadablePhoto(StudioError):
    """One photo is missing or damaged; the job goes on without it."""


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
    """Tensors come back as float32 on the CPU, the same whether they were cached or not."""

    def __init__(self, workshop: Workshop, links: Links) -> None:
        self.workshop = workshop
        self.links = links
        self.backbone = load_plugin(Kind.BACKBONE, links.backbone)
        self.source = load_plugin(Kind.PROPOSALS, links.proposals)

    def features(self, picture: Picture) -> Tensor:
        """(rows, columns, channels)."""
        path = self.features_path(picture)
        arrays = cache.read(path)
        if arrays is None:
            pixels, shape = self._pixels(picture), grid_shape(picture, self.links.patches)
            arrays = pack_features(self.workshop.run_model(self.backbone, lambda model: model.encode(pixels, *shape)))
            cache.write(path, arrays)
        return unpack_features(arrays)

    def proposals(self, picture: Picture, hints: Tensor | None = None) -> Proposals:
        """`hints` are (tags, rows, columns) from 0 to 1. Proposals found with them belong to this project alone."""
        hints = hints if self.source.uses_hints else None
        path = self.proposals_path(picture, hinted=hints is not None)
        arrays = cache.read(path) if cache.claim(path) else None
        if arrays is None or (hints is not None and not _covers(torch.from_numpy(arrays["hints"]) / 255, hints)):
            pixels, features = self._pixels(picture), self.features(picture)
            found = self.workshop.run_model(self.source, lambda model: model.propose(pixels, features, hints))
            arrays = pack_proposals(found)
            if hints is not None:
                arrays["hints"] = (hints.amax(0) * 255).to(torch.uint8).numpy()
            cache.write(path, arrays, compress=True)
        return unpack_proposals(arrays)

    def cache_features(self, pictures: Sequence[Picture]) -> list[Picture]:
        """Returns the photos that could be read. The others are named to the user."""
        missing = [picture for picture in pictures if not cache.claim(self.features_path(picture))]
        return self._fill(pictures, missing, self.backbone, self.features, "Reading the photos")

    def cache_proposals(self, pictures: Sequence[Picture], hinter: Hinter | None = None) -> list[Picture]:
        """As `cache_features`."""
        hinter = hinter if self.source.uses_hints else None
        missing = [picture for picture in pictures if not cache.claim(self.proposals_path(picture, bool(hinter)))]

        def propose(picture: Picture) -> Proposals:
            return self.proposals(picture, hinter(picture) if hinter else None)

        return self._fill(pictures, missing, self.source, propose, "Finding proposals")

    def features_path(self, picture: Picture) -> Path:
        return cache.entry_path(picture.key, self._identity(self.backbone), self.links.patches)

    def proposals_path(self, picture: Picture, hinted: bool = False) -> Path:
        features = self._identity(self.backbone) if self.source.uses_features or hinted else None
        owner = self.workshop.project_id if hinted else None
        return cache.entry_path(picture.key, self._identity(self.source), self.links.patches, features, owner)

    def _identity(self, plugin: type[model.Model]) -> tuple[object, ...]:
        revisions = [weights.revision for weights in plugin.weights]
        hardware = (self.workshop.device.type, str(self.workshop.dtype))
        return plugin.__module__, plugin.__qualname__, plugin.version, revisions, hardware

    def _pixels(self, picture: Picture) -> "model.Pixels":
        try:
            return read_pixels(picture, at_least=round(math.sqrt(self.links.patches) * PIXELS_A_PATCH))
        except StudioError as error:
            raise UnreadablePhoto(str(error)) from error

    def _fill(
        self,
        pictures: Sequence[Picture],
        missing: Sequence[Picture],
        plugin: type[model.Model],
        compute: Callable[[Picture], object],
        stage: str,
    ) -> list[Picture]:
        monitor, unreadable = self.workshop.monitor, set()

        def attempt(picture: Picture) -> tuple[Picture, str]:
            try:
                compute(picture)
            except UnreadablePhoto as error:
                return picture, str(error)
            return picture, ""

        if missing:
            monitor.report("Loading a model")
            self.workshop.model(plugin)
            for picture, problem in monitor.track(self.workshop.each(attempt, missing), stage, len(missing)):
                if problem:
                    unreadable.add(picture.key)
                    self.workshop.skip(problem)
            self.workshop.unload()
        return [picture for picture in pictures if picture.key not in unreadable]


def _covers(old_hints: Tensor, hints: Tensor) -> bool:
    near = F.max_pool2d(old_hints[None], 3, 1, 1) > 0.3
    weight = hints**4
    return bool(((weight * near).sum((1, 2)) >= HINTS_COVERED * weight.sum((1, 2))).all())
