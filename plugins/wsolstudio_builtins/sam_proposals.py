"""SAM's masks as proposals."""

from dataclasses import fields

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import nms

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions import model
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio.extensions.segmenter import Prompt
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio_builtins.sam import Embedding, Sam
from wsolstudio_builtins.sam_prompts import first_prompts, unexplained_peaks

SAME_RECT_IOU = 0.9
SECOND_LOOKS = 2
WHOLENESS = (1.0, 0.33, 0.43)
"""Of SAM's three answers to a point. The first is the largest, and far more often a whole object."""
RECT_WHOLENESS = 0.33
"""SAM fills a rect whether or not it is round one object."""


class SamProposals(ProposalSource):
    weights = Sam.weights
    uses_features = True
    uses_hints = True
    seconds = 0.5

    def __init__(self, device: torch.device, dtype: torch.dtype, monitor: Monitor) -> None:
        super().__init__(device, dtype, monitor)
        self.sam = Sam(device, dtype, monitor)

    def propose(self, pixels: "model.Pixels", features: Tensor, hints: Tensor | None) -> Proposals:
        return self.propose_embedded(self.sam.embed(pixels), features, hints)

    def propose_embedded(self, embedding: Embedding, features: Tensor, hints: Tensor | None) -> Proposals:
        shape = features.shape[0], features.shape[1]
        points, rects = first_prompts(features, hints)
        found = [self._at_points(embedding, points, shape)]
        # In a crowd the first points reach only a few objects.
        for _ in range(SECOND_LOOKS):
            if hints is None or not len(peaks := unexplained_peaks(hints, _joined(found), points)):
                break
            found.append(self._at_points(embedding, peaks, shape))
            points = torch.cat([points, peaks])
        corners = torch.tensor([Prompt.TOP_LEFT, Prompt.BOTTOM_RIGHT]).expand(len(rects), 2)
        logits, ious = self.sam.segment(embedding, rects.view(-1, 2, 2), corners)
        return _joined([*found, _proposals(logits, ious, torch.full(ious.shape, RECT_WHOLENESS), shape)])

    def _at_points(self, embedding: Embedding, points: Tensor, shape: tuple[int, int]) -> Proposals:
        logits, ious = self.sam.segment(embedding, points[:, None], torch.full((len(points), 1), Prompt.INSIDE))
        return _proposals(logits[:, 1:], ious[:, 1:], torch.tensor(WHOLENESS).expand(len(points), -1), shape)


def _proposals(logits: Tensor, ious: Tensor, wholeness: Tensor, shape: tuple[int, int]) -> Proposals:
    values = logits.flatten(0, 1).cpu().float().numpy()
    masks = torch.from_numpy(values > 0)
    # A mask is stable if moving the cut hardly changes it.
    scores = ious.flatten().cpu() * _areas(values > 1) / _areas(values > -1).clamp(min=1)
    keep = nms(mask_rects(masks), scores, SAME_RECT_IOU)
    masks = clean_masks(masks[keep])
    return Proposals(
        mask_rects(masks), scores[keep], F.adaptive_avg_pool2d(masks.float(), shape), wholeness.flatten()[keep]
    )


def _joined(parts: list[Proposals]) -> Proposals:
    rects, scores, masks, wholeness = (
        torch.cat([getattr(part, field.name) for part in parts]) for field in fields(Proposals)
    )
    keep = nms(rects, scores, SAME_RECT_IOU)
    return Proposals(rects[keep], scores[keep], masks[keep], wholeness[keep])


def _areas(masks: np.ndarray) -> Tensor:
    return torch.tensor([np.count_nonzero(mask) for mask in masks])
