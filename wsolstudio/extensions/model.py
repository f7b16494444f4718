"""What every plugin that looks at pixels has in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.weights import Weights

if TYPE_CHECKING:
    import numpy as np
    import torch
    from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]
"""(height, width, 3), upright RGB."""


class Model:
    """Made only when a photo is not in the cache. Its methods are called from several threads at once."""

    version: ClassVar[int] = 1
    """Part of the cache's keys: raise it when the output changes."""
    weights: ClassVar[tuple[Weights, ...]] = ()
    seconds: ClassVar[float] = 0.5
    """About what a photo takes on one core, for the estimate before a run."""

    def __init__(self, device: torch.device, dtype: torch.dtype, monitor: Monitor) -> None:
        self.device = device
        self.dtype = dtype
