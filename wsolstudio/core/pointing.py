"""Boxing an object by clicking on it."""

from collections.abc import Mapping
from dataclasses import dataclass

from wsolstudio.core.box import Rect


@dataclass(frozen=True)
class Click:
    x: float
    y: float
    include: bool = True
    """False takes the region under it away."""


@dataclass(frozen=True)
class Region:
    rect: Rect
    mask: bytes
    """As `Box.mask`."""
    tag_scores: Mapping[str, float]
    """How much it looks like each tag. Empty before any run."""


@dataclass(frozen=True)
class Regions:
    """What some clicks may mean."""

    choices: tuple[Region, ...]
    """From part to whole. Empty if there is nothing at the clicks."""
    likeliest: int
