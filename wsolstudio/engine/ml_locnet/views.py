"""Section 3.1, multi-view features: three ways of seeing a proposal.

The paper's views differ in their pretrained layers. On one frozen backbone, these differ in what they pool, and in
the widths of their adaptation blocks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from wsolstudio.engine.regions.pooling import GEOMETRY, GRID, GRID_CHANNELS, Pools
from wsolstudio.engine.regions.projection import CHANNELS

CONTEXT_SHARE = 0.3


@dataclass(frozen=True)
class Outlook:
    """What one view sees."""

    pool: Callable[[Pools], list[Tensor]]
    """The proposal itself, some context, and then any others, of `extra_channels` in all."""
    width: int
    extra_channels: int = 0

    @property
    def channels(self) -> int:
        return 2 * CHANNELS + self.extra_channels + GEOMETRY

    def describe(self, pools: Pools) -> Tensor:
        return torch.cat([*self.pool(pools), pools.geometry], 1)


OUTLOOKS = (
    Outlook(lambda pools: [pools.inside, pools.ring], 256),
    Outlook(lambda pools: [pools.in_rect, pools.frame, pools.grid], 192, GRID * GRID * GRID_CHANNELS),
    Outlook(lambda pools: [pools.salient, pools.rest], 128),
)


def contrast(described: Tensor) -> Tensor:
    """What phase one sees of `Outlook.describe`: the proposal less some of its context, times its size.

    Given the context apart, a head that has only tags would learn to pick any region that is next to the object.
    """
    own, context = described[..., :CHANNELS], described[..., CHANNELS : 2 * CHANNELS]
    return own.sub(context, alpha=CONTEXT_SHARE) * described[..., -1:]
