"""Boxing and outlining the object that a person points at."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from wsolstudio.core.box import Rect
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.photo import Photo
from wsolstudio.core.pointing import Click, Region, Regions
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role
from wsolstudio.store import Store

if TYPE_CHECKING:
    from pathlib import Path

    from wsolstudio.engine.pointer import Pointer


class Pointing:
    """For one thread at a time. It loads the models on first use, and follows the project's runs."""

    def __init__(self, store: Store, device: str = "auto") -> None:
        self._store = store
        self._device = device
        self._pointer: Pointer | None = None
        self._heads: Path | None = None

    def prepare(self, photo: Photo, monitor: Monitor | None = None) -> None:
        """The slow part, which can be done before the first click. The first call may download weights."""
        try:
            self._current(monitor).prepare(photo.picture)
        except Cancelled:
            self._pointer = None  # It keeps its monitor, which would cancel every later download too.
            raise

    def regions(self, photo: Photo, clicks: Sequence[Click]) -> Regions:
        width, height = photo.picture.width, photo.picture.height
        if not clicks or not all(0 <= click.x <= width and 0 <= click.y <= height for click in clicks):
            raise StudioError(f"Point inside the photo, which is {width} x {height}.")
        regions, names = self._current().regions(photo.picture, clicks), self._store.runs.heads_tags()

        def renamed(region: Region) -> Region:
            # In rising order, so that of two merged tags the higher score stays.
            scores = sorted(region.tag_scores.items(), key=lambda pair: pair[1])
            return replace(region, tag_scores={names[tag]: score for tag, score in scores if tag in names})

        return replace(regions, choices=tuple(map(renamed, regions.choices)))

    def likeliest_tag(self, photo: Photo, region: Region) -> str | None:
        """One of the photo's own tags if it has any. Where the model has no say, one that still lacks a box."""
        tags = photo.object_tags or self._store.tags.names(Role.OBJECT)
        if not photo.object_tags and not region.tag_scores and len(tags) > 1:
            return None
        return max(tags, key=lambda tag: (region.tag_scores.get(tag, 0.0), tag in photo.unboxed_tags), default=None)

    def outline(self, photo: Photo, rect: Rect) -> bytes:
        """The object in a rect, as `Box.mask`."""
        return self._current().outline(photo.picture, rect)

    def _current(self, monitor: Monitor | None = None) -> Pointer:
        from wsolstudio.engine.pointer import Pointer

        heads = self._store.runs.heads()
        if heads and not heads.is_file():  # Pointing needs no heads, so it need not fail without them.
            heads = None
        if self._pointer is None or heads != self._heads:
            self._pointer, self._heads = Pointer(self._device, heads, monitor), heads
        return self._pointer
