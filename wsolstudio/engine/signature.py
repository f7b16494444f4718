"""A few bytes that are nearly equal for near-duplicate photos."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

LENGTH = 64
CELLS = 4


@cache
def _projection(inputs: int) -> Tensor:
    return torch.randn(inputs, LENGTH, generator=torch.Generator().manual_seed(0))


def signature(features: Tensor) -> bytes:
    """Of what is where: two photos of one kind of thing differ in layout, which the photo's mean would hide."""
    cells = F.adaptive_avg_pool2d(features.permute(2, 0, 1), CELLS).flatten(1)
    layout = (cells - cells.mean(1, keepdim=True) / 2).flatten()
    projected = layout @ _projection(len(layout))
    return (projected / projected.abs().max().clamp(min=1e-9) * 127).round().to(torch.int8).numpy().tobytes()
