"""What a project keeps besides photos, tags and boxes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from wsolstudio.core.photo import PlacedBox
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
    tags: tuple[str, ...] = ()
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
    """A photo in the plot of agreement against score."""

    photo_id: int
    agreement: float
    score: float
    doubt: float


@dataclass(frozen=True)
class TagSuggestion:
    photo_id: int
    tag: str
    missing: bool
    """True if the photo seems to lack the tag; False if it has the tag and that seems wrong."""
    likelihood: float


@dataclass(frozen=True)
class AuditSample:
    """Boxes drawn at random for a person to judge."""

    id: int
    run_id: int | None
    population: int
    """The number of boxes that they were drawn from."""
    boxes: tuple[PlacedBox, ...]
    """As they were when they were drawn."""
    verdicts: Mapping[int, bool]
    """By box id: whether it is correct. Those not yet judged are absent."""


@dataclass(frozen=True)
class Change:
    """Something that was just committed."""

    label: str
    photo_ids: frozenset[int] | None
    """The photos that it touched. None if it may be any, as after an import, a run or an edit of a tag itself."""
