"""Proposals from the backbone's features alone: regions of patches that look alike, and their unions."""

from torch import Tensor

from wsolstudio.extensions import model
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio.extensions.tensors import clean_masks, mask_rects
from wsolstudio_builtins.grouping import group_patches

PARTS = 48


class SegmentProposals(ProposalSource):
    uses_features = True
    seconds = 0.015

    def propose(self, pixels: "model.Pixels", features: Tensor, hints: Tensor | None) -> Proposals:
        masks = clean_masks(group_patches(features, PARTS).masks)
        return Proposals(mask_rects(masks), features.new_ones(len(masks)), masks.float())
