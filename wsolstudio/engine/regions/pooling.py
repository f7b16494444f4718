"""Each proposal's features, pooled from the photo's patches in several ways. Takes the place of RoI pooling."""

import math
from functools import cache, cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.extensions.proposals import Proposals
from wsolstudio.extensions.tensors import rect_masks, spans

MOST_PROPOSALS = 256
REACH = 2
"""How many patches wide a ring or a frame is."""
FEWEST_PATCHES_AROUND = 8
"""Surroundings of fewer patches fade toward the collection's mean, which is zero."""
GRID = 3
GRID_CHANNELS = 16
GEOMETRY = 8
TYPICAL_AREA = 0.2
SIZE_POWER = 0.35
BORDER_POWER = 3
LIKEST_SHARE = 0.2


class Pools:
    """Of one photo. Each pool is (proposals, channels), and is computed when it is first asked for."""

    def __init__(self, patches: Tensor, proposals: Proposals) -> None:
        """`patches` are (rows, columns, channels)."""
        self.patches = patches
        self.rows, self.columns = patches.shape[:2]
        kept = proposals.scores.argsort(descending=True, stable=True)[:MOST_PROPOSALS]
        self.rects, self.scores = proposals.rects[kept], proposals.scores[kept]
        self.masks = self._rect_masks if proposals.masks is None else proposals.masks[kept]

    def __len__(self) -> int:
        return len(self.rects)

    @cached_property
    def inside(self) -> Tensor:
        """The mean in the mask."""
        return self._mean(self.masks)

    @cached_property
    def salient(self) -> Tensor:
        """The mean in the mask, once each patch has faded by how much it looks like part of the photo's border."""
        looks = F.normalize(self.patches, dim=2)
        likeness = looks @ _border(looks.permute(2, 0, 1))
        saliency = 1 - likeness.topk(math.ceil(LIKEST_SHARE * likeness.shape[2])).values.mean(2).clamp(0, 1)
        return self._mean(self.masks, factors=saliency / saliency.mean().clamp(min=0.1))

    @cached_property
    def ring(self) -> Tensor:
        """The mean just outside the mask."""
        grown = (neighbours(self.rows) @ self.masks @ neighbours(self.columns) / (REACH + 1)).clamp(max=1)
        return self._mean(grown * (1 - self.masks), FEWEST_PATCHES_AROUND)

    @cached_property
    def rest(self) -> Tensor:
        """The mean of all that is outside the mask."""
        return self._mean(1 - self.masks, FEWEST_PATCHES_AROUND)

    @cached_property
    def in_rect(self) -> Tensor:
        return self._mean(self._rect_masks)

    @cached_property
    def frame(self) -> Tensor:
        """The mean just outside the rect."""
        reach = REACH / torch.tensor([-self.columns, -self.rows, self.columns, self.rows])
        grown = rect_masks(self.rects + reach, self.rows, self.columns)
        return self._mean(grown - self._rect_masks, FEWEST_PATCHES_AROUND)

    @cached_property
    def grid(self) -> Tensor:
        """The leading channels' means in each cell of a grid over the rect, row by row."""
        steps = torch.linspace(0, 1, GRID + 1)
        lines = self.rects[:, :2, None] + (self.rects[:, 2:] - self.rects[:, :2])[..., None] * steps
        across, down = (
            spans(lines[:, axis, :-1], lines[:, axis, 1:], cells)
            for axis, cells in enumerate((self.columns, self.rows))
        )
        across, down = (shares / shares.sum(2, keepdim=True).clamp(min=1e-6) for shares in (across, down))
        strips = (down @ self.patches[..., :GRID_CHANNELS].flatten(1)).unflatten(2, (self.columns, GRID_CHANNELS))
        return (across[:, None] @ strips).flatten(1)

    @cached_property
    def area(self) -> Tensor:
        """(proposals,) the share of the photo that is in the mask."""
        return self.masks.mean((1, 2))

    @cached_property
    def size(self) -> Tensor:
        """(proposals, 1): a factor for a mean, with which a whole object gives more evidence than its best part."""
        return (self.area[:, None] / TYPICAL_AREA) ** SIZE_POWER

    @cached_property
    def border(self) -> Tensor:
        """(proposals,) the share of the photo's border that is in the mask."""
        return _border(self.masks).mean(1)

    @cached_property
    def objectness(self) -> Tensor:
        """(proposals,) a logarithm that knows nothing of tags. Sky, water and walls run along a photo's border."""
        return self.scores.clamp(min=1e-3).log() + BORDER_POWER * (1 - self.border).clamp(min=0.3).log()

    @cached_property
    def geometry(self) -> Tensor:
        """The rect, its sides, the source's score, and last the `size`, each spread about as a feature is."""
        sides = (self.rects[:, 2:] - self.rects[:, :2]).clamp(min=0.01)
        return torch.cat([8 * self.rects - 4, 2 * sides.log() + 2, 8 * self.scores[:, None] - 5, self.size], 1)

    @cached_property
    def _rect_masks(self) -> Tensor:
        return rect_masks(self.rects, self.rows, self.columns)

    def _mean(self, weights: Tensor, fewest_patches: float = 0.5, factors: Tensor | None = None) -> Tensor:
        patches = self.patches if factors is None else self.patches * factors[..., None]
        weights = weights.flatten(1)
        return weights @ patches.flatten(0, 1) / weights.sum(1, keepdim=True).clamp(min=fewest_patches)


def _border(maps: Tensor) -> Tensor:
    """(n, cells): the outermost cells of (n, rows, columns) maps."""
    return torch.cat([maps[:, [0, -1]].flatten(1), maps[:, 1:-1, [0, -1]].flatten(1)], 1)


@cache
def neighbours(count: int) -> Tensor:
    """A product with it sums over the cells up to `REACH` away."""
    return torch.ones(count, count).triu(-REACH).tril(REACH)
