"""Turns clicks and rects into masks, with SAM."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import nms

from wsolstudio.core.box import Rect
from wsolstudio.core.picture import Picture
from wsolstudio.core.pointing import Click, Region, Regions
from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.rects import in_pixels
from wsolstudio.engine.devices import memory_explained
from wsolstudio.engine.heads_file import load_heads
from wsolstudio.engine.workshop import Workshop
from wsolstudio.extensions.discovery import Kind, load_plugin
from wsolstudio.extensions.segmenter import Prompt
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio.imaging.masks import encode_mask
from wsolstudio.imaging.pixels import read_pixels

PHOTOS_REMEMBERED = 6
MASK_SIDE = 384
SAME_REGION_IOU = 0.9


@dataclass(frozen=True)
class _Prepared:
    embedding: Any
    heat: Tensor | None


class Pointer:
    """For one thread at a time. With `heads`, it also says which tag a region looks like."""

    def __init__(self, device: str = "auto", heads: Path | None = None, monitor: Monitor | None = None) -> None:
        self._workshop = Workshop(device, monitor or Monitor())
        self._segmenter = load_plugin(Kind.SEGMENTER, "sam")
        self._method = load_heads(heads, device, self._workshop.monitor) if heads else None
        self._prepared: OrderedDict[str, _Prepared] = OrderedDict()

    @memory_explained()
    def prepare(self, picture: Picture) -> None:
        """The slow part, which can be done before the first click."""
        if picture.key not in self._prepared:
            pixels = read_pixels(picture, at_least=512)
            embedding = self._workshop.run_model(self._segmenter, lambda model: model.embed(pixels))
            with torch.no_grad():
                heat = self._method.tag_heat(picture).float().cpu() if self._method else None
            self._prepared[picture.key] = _Prepared(embedding, heat)
            if len(self._prepared) > PHOTOS_REMEMBERED:
                self._prepared.popitem(last=False)
        self._prepared.move_to_end(picture.key)

    def regions(self, picture: Picture, clicks: Sequence[Click]) -> Regions:
        points = [(click.x, click.y) for click in clicks]
        kinds = [Prompt.INSIDE if click.include else Prompt.OUTSIDE for click in clicks]
        logits, scores = self._segment(picture, points, kinds)
        if len(clicks) == 1:  # One click is ambiguous.
            logits, scores = logits[1:], scores[1:]
        masks = clean_masks(_enlarge(logits) > 0)
        rects = mask_rects(masks)
        sizes = masks.flatten(1).sum(1)
        distinct = sorted((i for i in nms(rects, scores, SAME_REGION_IOU).tolist() if sizes[i]), key=sizes.__getitem__)
        if not distinct:
            return Regions((), 0)
        choices = tuple(self._region(picture, masks[i], rects[i]) for i in distinct)
        # One click means the whole thing, far more often than the part that SAM is surest of.
        return Regions(choices, len(choices) - 1 if len(clicks) == 1 else int(scores[distinct].argmax()))

    def outline(self, picture: Picture, rect: Rect) -> bytes:
        """The mask of the object in a rect, as `Box.mask`."""
        logits, _ = self._segment(picture, [rect[:2], rect[2:]], [Prompt.TOP_LEFT, Prompt.BOTTOM_RIGHT])
        x0, y0, x1, y1 = (2 * torch.tensor(rect) / in_pixels(picture) - 1).tolist()
        crop = torch.tensor([[[(x1 - x0) / 2, 0, (x1 + x0) / 2], [0, (y1 - y0) / 2, (y1 + y0) / 2]]])
        shape = [1, 1, *(min(max(round(rect[i + 2] - rect[i]), 1), MASK_SIDE) for i in (1, 0))]
        grid = F.affine_grid(crop, shape, align_corners=False)
        inside = F.grid_sample(logits[None, :1], grid, padding_mode="border", align_corners=False)
        return encode_mask((inside[0, 0] > 0).numpy())

    @memory_explained()
    def _segment(
        self, picture: Picture, points: Sequence[tuple[float, float]], kinds: Sequence[Prompt]
    ) -> tuple[Tensor, Tensor]:
        self.prepare(picture)
        embedding = self._prepared[picture.key].embedding
        prompt = torch.tensor([points]) / in_pixels(picture)[:2], torch.tensor([kinds])
        logits, scores = self._workshop.run_model(self._segmenter, lambda model: model.segment(embedding, *prompt))
        return logits[0].float().cpu(), scores[0].cpu()

    def _region(self, picture: Picture, mask: Tensor, shares: Tensor) -> Region:
        left, top, right, bottom = (shares * MASK_SIDE).round().int().tolist()
        heat, tag_scores = self._prepared[picture.key].heat, {}
        if self._method and heat is not None:
            cover = F.adaptive_avg_pool2d(mask[None].float(), (heat.shape[1], heat.shape[2]))
            tag_scores = dict(zip(self._method.tags, ((heat * cover).sum((1, 2)) / cover.sum()).tolist(), strict=True))
        x0, y0, x1, y1 = (shares * in_pixels(picture)).tolist()
        return Region((x0, y0, x1, y1), encode_mask(mask[top:bottom, left:right].numpy()), tag_scores)


def _enlarge(logits: Tensor) -> Tensor:
    return F.interpolate(logits[None], size=MASK_SIDE, mode="bilinear")[0]
