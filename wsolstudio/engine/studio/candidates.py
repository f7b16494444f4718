"""For each tag of a photo, the proposals worth a look: the cues for each, and what each view sees of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.regions.pooling import neighbours
from wsolstudio.engine.studio.heat import ramp, relative
from wsolstudio.extensions.proposals import Proposals
from wsolstudio.extensions.tensors import components, mask_rects, rect_masks, spans

KEPT = 48
HOT = (0.3, 0.6)
HEAT_CUTS = (0.4, 0.6)
HEAT_REGIONS = 6
HEAT_REGION_SCORE = 0.22
"""Low, so that the heat's own regions win only where the source finds no clear thing, as on a texture."""
HEAT_SPILL = 0.25
"""By how much of a patch heat spills past an object's edge."""
FLOOR = 0.02
LAYOUT_CELLS = 4
HEAT_CELLS = 6
LAYOUT_MARGIN = 1.3

CUE_WEIGHTS = {
    "mean heat": 4.5,
    "cover": 0.5,  # The share of the photo's heat that is in the mask,
    "rect cover": 0.5,  # and in its rect.
    "score": 3.8,  # The source's.
    "wholeness": 2.6,
    "not a part": 2.6,  # No larger, hot mask holds it and something that looks different.
    "not a group": 0.4,  # It holds no sure mask that looks like the rest of it.
}
"""Each cue is from 0 to 1. A candidate's prior is the sum of their logarithms, so weighted."""


@dataclass(frozen=True)
class Candidates:
    """Every tensor starts with (bags, `KEPT`), where a bag is one tag of one photo; `tags` with (bags,)."""

    tags: Tensor
    present: Tensor
    rects: Tensor
    cues: Tensor
    strength: Tensor
    """The mean heat in the mask, where the tag's usual object has 1."""
    nested: Tensor
    """(bags, `KEPT`, `KEPT`): whether one of two masks lies mostly in the other."""
    looks: Tensor
    layout: Tensor
    heat_layout: Tensor

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def own_looks(self, *which: Tensor) -> Tensor:
        """The looks in the mask, without those round it, of all candidates or of an index's."""
        summary_channels = self.layout.shape[2] // LAYOUT_CELLS**2
        return self.looks[..., :-summary_channels][which].float()

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, bags: slice | Tensor) -> Candidates:
        return Candidates(*(getattr(self, field.name)[bags] for field in fields(self)))


def gather_candidates(tags: Tensor, heat: Tensor, patches: Tensor, summary: Tensor, proposals: Proposals) -> Candidates:
    """`heat` is (tags, rows, columns); `patches` and their `summary` are (rows, columns, channels)."""
    rows, columns, _ = patches.shape
    warmth = relative(heat)
    hot = ramp(warmth, *HOT)
    rects, scores, wholeness, masks, present = _shortlists(proposals, warmth, hot)
    flat = masks.flatten(2)
    sizes = flat.sum(2).clamp(min=0.05)

    def in_masks(some: Tensor, values: Tensor) -> Tensor:
        return (some.flatten(2) @ values.flatten(1)[..., None])[..., 0]

    explained, all_heat = in_masks(masks, hot), hot.sum((1, 2))[:, None].clamp(min=1e-3)
    ring = (neighbours(rows) @ masks @ neighbours(columns)).clamp_(max=1).sub_(masks).flatten(2)
    looks = flat @ patches.flatten(0, 1) / sizes[..., None]
    variety = flat @ patches.square().sum(2).flatten() / sizes - looks.square().sum(2)
    shared = flat @ flat.mT
    # within[b, i, j] is the share of mask i that is in mask j.
    within = shared / shared.diagonal(dim1=1, dim2=2)[..., None].clamp(min=1e-3)
    sides = (rects[..., 2:] - rects[..., :2]).clamp(min=0.01)
    fraction = sizes[..., None] / sizes[:, None]
    # How far mask i's looks are from those of the rest of mask j, beside the variety within j.
    distance = (
        torch.cdist(looks, looks).square() / (1 - fraction).clamp(min=0.1).square() / variety[:, None].clamp(min=1)
    )
    unlike = ramp(distance, 0.2, 0.6)
    spread = sides.prod(2)
    is_part = (within > 0.8) & (spread[..., None] < 0.6 * spread[:, None])
    is_member = (within > 0.8) & (fraction > 0.15) & (fraction < 0.75)
    cues = [
        in_masks(masks, warmth) / sizes,
        explained / all_heat,
        in_masks(rect_masks(rects.flatten(0, 1), rows, columns).view_as(masks), hot) / all_heat,
        scores,
        wholeness,
        1 - 0.9 * (is_part * unlike * (scores * explained / sizes)[:, None]).amax(2),
        1 - 0.9 * (is_member * (1 - unlike) * (scores * wholeness.sqrt())[..., None]).amax(1),
    ]
    shape = torch.cat([sides, sides[..., :1] / sides[..., 1:] * columns / rows], 2).log()
    around = ring @ summary.flatten(0, 1) / (ring.sum(2, keepdim=True) + 1)
    heat_cells = _cells(torch.stack([warmth, hot], 3), rects, HEAT_CELLS) * 2 - 1
    return Candidates(
        tags,
        present,
        rects,
        cues=torch.stack(cues, 2).clamp(FLOOR, 1).log(),
        strength=in_masks(masks, heat) / sizes,
        nested=(within > 0.5) | (within.mT > 0.5),
        looks=torch.cat([looks, around], 2).bfloat16(),
        layout=torch.cat([_cells(summary[None], rects, LAYOUT_CELLS), shape], 2).bfloat16(),
        heat_layout=torch.cat(
            [heat_cells, shape, (sizes / spread / rows / columns).clamp(max=1)[..., None]], 2
        ).bfloat16(),
    )


def _shortlists(proposals: Proposals, warmth: Tensor, hot: Tensor) -> list[Tensor]:
    """Rects, scores, wholeness, masks and presence of each tag's likeliest proposals and of its heat's own regions."""
    rows, columns = hot.shape[1:]
    masks = rect_masks(proposals.rects, rows, columns) if proposals.masks is None else proposals.masks
    wholeness = torch.ones_like(proposals.scores) if proposals.wholeness is None else proposals.wholeness
    explained = hot.flatten(1) @ masks.flatten(1).T
    promise = explained**1.15 / masks.sum((1, 2)).clamp(min=0.05) * (proposals.scores * wholeness).sqrt()
    spill = HEAT_SPILL / torch.tensor([columns, rows, -columns, -rows])
    lists = []
    for tag_warmth, tag_promise in zip(warmth, promise, strict=True):
        regions = torch.cat([components(tag_warmth >= cut * tag_warmth.max()) for cut in HEAT_CUTS])
        regions = regions[(regions * tag_warmth).sum((1, 2)).argsort(descending=True)[:HEAT_REGIONS]]
        best = tag_promise.argsort(descending=True)[: KEPT - len(regions)]
        ones, padding = torch.ones(len(regions)), KEPT - len(regions) - len(best)
        parts = [
            (proposals.rects[best], mask_rects(regions) + spill),
            (proposals.scores[best], HEAT_REGION_SCORE * ones),
            (wholeness[best], ones),
            (masks[best], regions.float()),
            (torch.ones(len(best), dtype=torch.bool), ones.bool()),
        ]
        lists.append([torch.cat([found, own, own.new_zeros(padding, *own.shape[1:])]) for found, own in parts])
    return [torch.stack(column) for column in zip(*lists, strict=True)]


def _cells(maps: Tensor, rects: Tensor, count: int) -> Tensor:
    """The means of (bags or 1, rows, columns, channels) maps on a grid over and round each of (bags, n, 4) rects."""
    rows, columns = maps.shape[1:3]
    centres, sides = (rects[..., :2] + rects[..., 2:]) / 2, (rects[..., 2:] - rects[..., :2]) * LAYOUT_MARGIN
    lines = centres[..., None] + sides[..., None] * torch.linspace(-0.5, 0.5, count + 1)
    across, down = (
        F.normalize(spans(lines[:, :, axis, :-1], lines[:, :, axis, 1:], cells), p=1, dim=3, eps=1e-2)
        for axis, cells in enumerate((columns, rows))
    )
    strips = (down.flatten(1, 2) @ maps.flatten(2)).view(*rects.shape[:2], count, columns, -1)
    return torch.einsum("bnxw,bnywc->bnyxc", across, strips).flatten(2)
