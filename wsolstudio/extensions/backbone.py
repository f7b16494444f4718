"""The interface of the entry point group `wsolstudio.backbones`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from wsolstudio.extensions.model import Model

if TYPE_CHECKING:
    from torch import Tensor

    from wsolstudio.extensions.model import Pixels


class Backbone(Model, ABC):
    """A frozen model that describes each patch of a photo."""

    @abstractmethod
    def encode(self, pixels: Pixels, rows: int, columns: int) -> Tensor:
        """(rows, columns, channels) features, on a grid that is stretched over the whole photo."""
