"""The ways in which a box becomes a mask."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from wsolstudio.core.box import Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor

if TYPE_CHECKING:
    from wsolstudio.store import Store

MASK_SOURCES = ("sam", "grabcut")


def check_mask_source(source: str) -> None:
    if source not in MASK_SOURCES:
        raise StudioError(f"Masks cannot be made by {source!r}. Choose from: {', '.join(MASK_SOURCES)}.")


def outliner(source: str, device: str, monitor: Monitor) -> Callable[[Picture, Rect], bytes]:
    """Gives a rect's `Box.mask`. Ask for a photo's rects together: SAM looks at each photo once."""
    check_mask_source(source)
    if source == "grabcut":
        from wsolstudio.engine.grabcut import outline

        return outline
    from wsolstudio.engine.pointer import Pointer

    return Pointer(device, None, monitor).outline


def outline_boxes(store: Store, box_ids: Iterable[int], method: str, device: str, monitor: Monitor) -> int:
    """Give boxes masks, as one step of undo. Returns how many."""
    # A photo's boxes go together, since SAM looks at each photo once.
    placed = sorted(map(store.boxes.get, box_ids), key=lambda each: each.photo_id)
    outline = outliner(method, device, monitor)
    outlined = [
        replace(each.box, mask=outline(store.photos.get(each.photo_id).picture, each.box.rect))
        for each in monitor.track(placed, "Making masks", len(placed))
    ]
    store.boxes.set_masks(outlined)
    return len(outlined)
