"""Selective search (Uijlings et al. 2013): the rects of regions that are merged by colour, texture, size and fit."""

import cv2
import torch
from torch import Tensor
from torchvision.ops import box_area, box_iou, nms

from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio_builtins.opencv_rects import as_shares, resized

AREA = 24_000
MOST_RECTS = 256
SMALLEST_SHARE = 0.005
SAME_RECT_IOU = 0.8
FIRST_SCALE, SCALE_STEP = 60, 60


class SelectiveSearch(ProposalSource):
    seconds = 0.08

    def propose(self, pixels: Pixels, features: Tensor, hints: Tensor | None) -> Proposals:
        image = cv2.cvtColor(resized(pixels, AREA), cv2.COLOR_RGB2BGR)
        search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
        search.setBaseImage(image)
        search.switchToSelectiveSearchFast(FIRST_SCALE, SCALE_STEP)
        # OpenCV's order is random, and no seed reaches it. Rects are ranked by how often they were found instead.
        rects = as_shares(search.process(), image).unique(dim=0)
        rects = rects[box_area(rects) >= SMALLEST_SHARE]
        support = (box_iou(rects, rects) > SAME_RECT_IOU).sum(1) + box_area(rects)
        keep = nms(rects, support, SAME_RECT_IOU)[:MOST_RECTS]
        return Proposals(rects[keep], torch.sqrt(support[keep] / support.max()))
