"""A tag at a place.

One convention holds everywhere outside `formats`: floats `x0, y0, x1, y1`, in pixels of the upright original,
end exclusive.
"""

from dataclasses import dataclass
from enum import StrEnum

Rect = tuple[float, float, float, float]


class BoxState(StrEnum):
    SUGGESTED = "suggested"
    ACCEPTED = "accepted"
    EDITED = "edited"
    DRAWN = "drawn"
    REJECTED = "rejected"

    @property
    def confirmed(self) -> bool:
        """A person says that the object is there."""
        return self not in (BoxState.SUGGESTED, BoxState.REJECTED)


@dataclass(frozen=True)
class Box:
    tag: str
    rect: Rect
    score: float = 1.0
    state: BoxState = BoxState.SUGGESTED
    difficult: bool = False
    crowd: bool = False
    mask: bytes | None = None
    """A PNG of one bit a pixel, of any size, that is stretched over `rect`."""
    id: int | None = None
    """Set by the project."""
