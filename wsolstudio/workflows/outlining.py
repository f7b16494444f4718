"""The ways in which a box becomes a mask."""

from collections.abc import Callable

from wsolstudio.core.box import Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor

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
