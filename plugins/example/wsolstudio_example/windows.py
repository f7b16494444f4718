"""A proposal source: windows of several sizes, slid over the photo."""

import numpy as np
import torch
import torch.nn.functional as F

from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio.extensions.tensors import rect_masks

STEPS = 8
KEPT = 200


class SlidingWindows(ProposalSource):
    """Keeps the windows whose inside differs most from their outside, as the backbone sees them."""

    uses_features = True
    seconds = 0.02

    def propose(self, pixels: np.ndarray, features: torch.Tensor, hints: torch.Tensor | None) -> Proposals:
        spans = torch.combinations(torch.linspace(0, 1, STEPS + 1))
        across, down = spans.repeat(len(spans), 1), spans.repeat_interleave(len(spans), 0)
        rects = torch.stack([across, down], 2).flatten(1)

        rows, columns, _ = features.shape
        inside = rect_masks(rects, rows, columns).flatten(1)
        patches = F.normalize(features.flatten(0, 1), dim=1)
        # Once the patches sum to zero, their sum inside a window is longest when it holds one whole thing.
        contrast = (inside @ (patches - patches.mean(0))).norm(dim=1) / inside.sum(1).sqrt()
        scores, best = (contrast / contrast.max().clamp(min=1e-6)).topk(KEPT)
        return Proposals(rects[best], scores)
