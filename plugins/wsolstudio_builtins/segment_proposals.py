"""Proposals from the backbone's features alone: regions of patches that look alike, and their unions."""

import torch
from torch import Tensor

from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio_builtins.grouping import group_patches

PARTS = 48
SCORES = (0.16, 0.28)
"""From a region that is just like its neighbour to one that is nothing like it. Low, since the edges are rough."""
SPILL = 0.3
"""By how much of a patch an object's features spill past its edge."""


class SegmentProposals(ProposalSource):
    version = 3
    uses_pixels = False
    uses_features = True
    seconds = 0.015

    def propose(self, pixels: Pixels, features: Tensor, hints: Tensor | None) -> Proposals:
        rows, columns, _ = features.shape
        grouping = group_patches(features, PARTS)
        masks = clean_masks(grouping.masks)
        rects = mask_rects(masks) + SPILL / torch.tensor([columns, rows, -columns, -rows])
        return Proposals(rects, SCORES[0] + (SCORES[1] - SCORES[0]) * grouping.apartness, masks.float())
