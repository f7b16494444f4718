"""Proposals from the backbone's features alone: regions of patches that look alike, and their unions."""

from torch import Tensor

from wsolstudio.extensions import model
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio_builtins.grouping import group_patches

PARTS = 48
WHOLENESS = (0.05, 0.12)
"""From a region that is just like its neighbour to one that is nothing like it. Low: these edges are rough."""


class SegmentProposals(ProposalSource):
    version = 2
    uses_features = True
    seconds = 0.015

    def propose(self, pixels: "model.Pixels", features: Tensor, hints: Tensor | None) -> Proposals:
        grouping = group_patches(features, PARTS)
        masks = clean_masks(grouping.masks)
        wholeness = WHOLENESS[0] + (WHOLENESS[1] - WHOLENESS[0]) * grouping.apartness
        return Proposals(mask_rects(masks), features.new_ones(len(masks)), masks.float(), wholeness)
