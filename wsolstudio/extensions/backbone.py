"""The interface of the entry point group `wsolstudio.backbones`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from wsolstudio.extensions.model import Model, Pixels

if TYPE_CHECKING:
    from torch import Tensor


class Backbone(Model, ABC):
    """A frozen model that describes each patch of a photo."""

    channels: ClassVar[int] = 384
    """Of a patch, for the estimate of the cache before a run."""

    @abstractmethod
    def encode(self, pixels: Pixels, rows: int, columns: int) -> Tensor:
        """(rows, columns, channels) features, on a grid that is stretched over the whole photo."""

    def encode_batch(self, photos: Sequence[Pixels], rows: int, columns: int) -> Tensor:
        """(photos, rows, columns, channels). Override it to keep a GPU busy."""
        import torch

        return torch.stack([self.encode(pixels, rows, columns) for pixels in photos])
