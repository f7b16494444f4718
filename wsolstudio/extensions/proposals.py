"""The interface of the entry point group `wsolstudio.proposals`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from wsolstudio.extensions.model import Model, Pixels

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Proposals:
    """The regions of one photo that may be objects. There may be none."""

    rects: Tensor
    """(n, 4) `x0, y0, x1, y1`, as shares of the photo's width and height."""
    scores: Tensor
    """(n,) from 0 to 1: how sure the source is that the region is one thing."""
    masks: Tensor | None = None
    """(n, rows, columns): the share of each patch that is inside. None for a source that finds only rects."""
    wholeness: Tensor | None = None
    """(n,) from 0 to 1, low for what the source takes for a part of something. None if it cannot tell."""


@dataclass(frozen=True)
class Scene:
    """The arguments of `ProposalSource.propose` for one photo."""

    pixels: Pixels
    features: Tensor
    hints: Tensor | None


class ProposalSource(Model, ABC):
    """Finds regions. Those found without hints know nothing of the tags, and are cached once for every project."""

    uses_pixels: ClassVar[bool] = True
    """If not, the photo is not decoded, and `pixels` is empty."""
    uses_features: ClassVar[bool] = False
    """Whether the result depends on the backbone. If not, all backbones share the cached proposals."""
    uses_hints: ClassVar[bool] = False
    """Whether the source can look harder where a method expects the objects."""

    @abstractmethod
    def propose(self, pixels: Pixels, features: Tensor, hints: Tensor | None) -> Proposals:
        """`features` are the backbone's, (rows, columns, channels); `hints` are (tags, rows, columns), from 0 to 1.

        Both are float32 on the CPU.
        """

    def propose_batch(self, scenes: Sequence[Scene]) -> list[Proposals]:
        """Override it to keep a GPU busy."""
        return [self.propose(scene.pixels, scene.features, scene.hints) for scene in scenes]
