"""What goes into a run and what comes out of it: all that the engine and the rest of the program share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

METHODS = ("studio", "attention", "ml-locnet")
QUALITIES = ("fast", "balanced", "best")
DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclass(frozen=True)
class Settings:
    method: str = "studio"
    quality: str = "balanced"
    device: str = "auto"
    seed: int = 0
    backbone: str | None = None
    proposals: str | None = None
    """Names of plugins. None leaves the choice to the method and the quality."""


@dataclass(frozen=True)
class Example:
    """A photo as training sees it."""

    picture: Picture
    tags: frozenset[str] | None
    """Its object tags. An empty set is a photo known to hold nothing; None is a photo that nobody has tagged."""
    decisions: tuple[Box, ...] = ()
    """The boxes that a person accepted, edited, drew or rejected."""
    reviewed: bool = False
    """Whether a tag's confirmed boxes are all of its objects."""


@dataclass(frozen=True)
class Evidence:
    """What the model saw of one tag in one photo. Rects follow the convention of `core.box`."""

    tag: str
    heat: NDArray[np.uint8]
    """(rows, columns) of attention, stretched over the whole photo."""
    proposals: NDArray[np.float32]
    """(n, 5): a rect and its score from 0 to 1, best first."""
    views: NDArray[np.float32]
    """(rounds, 3, 5): each view's rect and score after each round. No rounds for a method without views."""
    agreement: float
    """The mean IoU between the views' last rects; 1 without views."""


@dataclass(frozen=True)
class Finding:
    """All that a run says of one photo."""

    key: str
    """`Picture.key`."""
    boxes: tuple[Box, ...]
    """Best first. A tag of the photo with no box was not found. On an untagged photo, they are of suggested tags."""
    evidence: tuple[Evidence, ...] = ()
    doubt: float = 0.0
    """From 0 to 1: how likely it is that a box is wrong or missing."""
    reasons: tuple[str, ...] = ()
    """Why it is doubtful, in short sentences for the user."""
    tag_faults: Mapping[str, float] = field(default_factory=dict)
    """How likely each suspect tag is to be wrong, if the photo has it, or missing, if it has not."""
    signature: bytes = b""
    """64 int8 values that describe the whole photo; near-duplicates have a cosine close to 1."""


@dataclass(frozen=True)
class Outcome:
    findings: Iterator[Finding]
    """Made as they are read, so that a large collection is never in memory whole. Unreadable photos have none."""
    non_objects: Mapping[str, str] = field(default_factory=dict)
    """Tags that seem to name no object, such as "holiday", each with the reason. They are proposed as ignored."""


@dataclass(frozen=True)
class Estimate:
    """What a run will cost, given what is in the cache."""

    seconds: float
    cache_bytes: int
    download_bytes: int
    new_photos: int
    """Those that must go through the models."""
