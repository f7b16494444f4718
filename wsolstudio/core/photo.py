"""A photo as a project knows it, and ways to ask for some of them."""

from dataclasses import dataclass
from enum import StrEnum

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture


class PhotoState(StrEnum):
    """A photo can be in several."""

    TO_REVIEW = "to-review"
    """The current run looked at it, and no person has finished it."""
    UNBOXED = "unboxed"
    """One of its object tags has no box."""
    REVIEWED = "reviewed"
    """A person answered every suggestion, or marked it so. An empty photo counts as reviewed."""
    UNTAGGED = "untagged"
    """It has no object tag and is not known to be empty."""
    EMPTY = "empty"
    MISSING = "missing"
    """The last import did not find its file."""
    CHANGED = "changed"
    """Its file now holds other pixels, which are another photo. It is listed only when this state is asked for."""


class Order(StrEnum):
    NAME = "name"
    DOUBT = "doubt"
    """Highest first."""


@dataclass(frozen=True)
class Photo:
    id: int
    picture: Picture
    name: str
    """Its path within the collection, with forward slashes."""
    tags: tuple[str, ...]
    """Of every role, in the project's order."""
    object_tags: tuple[str, ...]
    boxes: tuple[Box, ...]
    """What is shown: a person's boxes, then the open suggestions, best first. Never a rejected one."""
    states: frozenset[PhotoState]
    doubt: float | None = None
    reasons: tuple[str, ...] = ()
    signature: bytes = b""
    """As `Finding.signature`."""
    split: str | None = None
    """"train", "val" or "test", if that came with the collection."""
    seconds: float | None = None
    """The time of a video frame in its clip."""
    taken: float | None = None
    """When it was shot, in seconds since 1970."""

    @property
    def export_boxes(self) -> tuple[Box, ...]:
        """The boxes without those that are only offered, for a tag that the photo does not have."""
        return tuple(box for box in self.boxes if box.tag in self.object_tags)

    @property
    def unboxed_tags(self) -> tuple[str, ...]:
        boxed = {box.tag for box in self.boxes}
        return tuple(tag for tag in self.object_tags if tag not in boxed)

    @property
    def reviewed(self) -> bool:
        return PhotoState.REVIEWED in self.states

    @property
    def empty(self) -> bool:
        return PhotoState.EMPTY in self.states

    @property
    def missing(self) -> bool:
        return not self.states.isdisjoint((PhotoState.MISSING, PhotoState.CHANGED))


@dataclass(frozen=True)
class PlacedBox:
    """A box, and the photo that it is on."""

    photo_id: int
    box: Box
