"""What a project keeps besides photos, tags and boxes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Settings


@dataclass(frozen=True)
class Source:
    """A folder that was imported."""

    id: int
    root: Path
    options: Mapping[str, Any]
    """How it was last read, so that importing again can do the same."""


@dataclass(frozen=True)
class FileRecord:
    """What an import saw in one file, or in one frame of a clip."""

    name: str
    """Its path below the source's root, with forward slashes."""
    size: int
    mtime_ns: int
    picture: Picture
    tags: tuple[str, ...] | None = ()
    """None if the source does not mention the file, which then keeps the tags that it had."""
    split: str | None = None
    seconds: float | None = None
    taken: float | None = None


@dataclass(frozen=True)
class Recorded:
    """What an import did to the project."""

    added: int
    """New photos."""
    known: int
    """Photos that the project had already."""
    changed: tuple[str, ...]
    """Files that hold other pixels than before."""
    missing: tuple[str, ...]
    """Files that are gone, and whose photos were found nowhere else."""


@dataclass(frozen=True)
class Run:
    id: int
    settings: Settings
    started: datetime
    seconds: float
    photo_count: int
    box_count: int
    mean_doubt: float
    mean_agreement: float | None
    trial: bool
    """It looked at a sample of the photos only."""
    current: bool
    has_boxes: bool
    """False for an old run, of which only these figures are left."""
    curves: Mapping[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """An earlier run's suggestions beside the current run's, on the photos that both looked at."""

    same: int
    added: int
    removed: int
    """Numbers of boxes. Two are the same if they have one tag and an IoU of 0.5 or more."""
    photo_ids: tuple[int, ...]
    """The photos on which the runs differ."""


@dataclass(frozen=True)
class Point:
    """A tag of a photo, in the plot of agreement against score."""

    photo_id: int
    tag: str
    agreement: float
    score: float


@dataclass(frozen=True)
class TagSuggestion:
    photo_id: int
    tag: str
    missing: bool
    """True if the photo seems to lack the tag; False if it has the tag and that seems wrong."""
    likelihood: float


@dataclass(frozen=True)
class Change:
    """Something that was just committed."""

    label: str
    photo_ids: frozenset[int] | None
    """The photos that it touched. None if it may be any, as after an import, a run or an edit of a tag itself."""
