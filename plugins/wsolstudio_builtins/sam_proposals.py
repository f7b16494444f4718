"""SAM's masks as proposals."""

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
from wsolstudio_builtins.sam_prompts import choose_prompts

SAME_RECT_IOU = 0.9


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
        points, rects = choose_prompts(features, hints)
        at_points = self.sam.segment(embedding, points[:, None], torch.full((len(points), 1), Prompt.INSIDE))
        corners = torch.tensor([Prompt.TOP_LEFT, Prompt.BOTTOM_RIGHT]).expand(len(rects), 2)
        in_rects = self.sam.segment(embedding, rects.view(-1, 2, 2), corners)
        logits, ious = (
            torch.cat([a[:, 1:].flatten(0, 1), b.flatten(0, 1)]).cpu() for a, b in zip(at_points, in_rects, strict=True)
        )

        values = logits.float().numpy()
        masks = torch.from_numpy(values > 0)
        # A mask is stable if moving the cut hardly changes it.
        stability = _areas(values > 1) / _areas(values > -1).clamp(min=1)
        scores = ious * stability
        keep = nms(mask_rects(masks), scores, SAME_RECT_IOU)
        masks = clean_masks(masks[keep])
        return Proposals(mask_rects(masks), scores[keep], F.adaptive_avg_pool2d(masks.float(), features.shape[:2]))


def _areas(masks: np.ndarray) -> Tensor:
    return torch.tensor([np.count_nonzero(mask) for mask in masks])
