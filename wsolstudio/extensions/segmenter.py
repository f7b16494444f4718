"""The interface of the entry point group `wsolstudio.segmenters`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from wsolstudio.extensions.model import Model, Pixels

if TYPE_CHECKING:
    from torch import Tensor


class Prompt(IntEnum):
    """What a point says."""

    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


class Segmenter(Model, ABC):
    """Turns clicks and rects into masks."""

    @abstractmethod
    def embed(self, pixels: Pixels) -> Any:
        """The slow part, done once a photo."""

    @abstractmethod
    def segment(self, embedding: Any, points: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
        """Masks for (prompts, k, 2) points, as shares of the width and height, of (prompts, k) `Prompt` kinds.

        Returns (prompts, choices, height, width) logits, stretched over the photo, and (prompts, choices) scores
        from 0 to 1. The first choice is the one for a prompt that is not ambiguous, such as a rect.
        """
