"""Where a photo's pixels are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Picture:
    key: str
    """A hash of the content without its metadata, in hex. Caches are keyed by it."""
    path: Path
    width: int
    height: int
    """Of the upright original."""
    frame: int | None = None
    """Which frame, from 0, if `path` is a video clip."""
