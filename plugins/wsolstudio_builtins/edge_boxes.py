"""Edge Boxes (Zitnick and Dollár 2014), the proposals of both papers: rects that wholly enclose many contours.

Its learned edge detector has no model file in any package, so the edges are thinned colour gradients.
"""

import cv2
import numpy as np
import torch
from torch import Tensor

from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.proposals import Proposals, ProposalSource
from wsolstudio_builtins.opencv_rects import as_shares, resized

AREA = 40_000
MOST_RECTS = 256
SMALLEST_SHARE = 0.01
SAME_RECT_IOU = 0.65
BLUR = 1.2
STRONG_QUANTILE = 0.99
FAINTEST_EDGE = 0.3


class EdgeBoxes(ProposalSource):
    seconds = 0.05

    def propose(self, pixels: Pixels, features: Tensor, hints: Tensor | None) -> Proposals:
        image = resized(pixels, AREA)
        finder = cv2.ximgproc.createEdgeBoxes(
            beta=SAME_RECT_IOU, maxBoxes=MOST_RECTS, minBoxArea=SMALLEST_SHARE * AREA, edgeMinMag=FAINTEST_EDGE
        )
        found, scores = finder.getBoundingBoxes(*thin_edges(image))
        # OpenCV counts the corner from 1, and the sides between the centres of the outermost pixels.
        rects = as_shares(np.reshape(found, (-1, 4)) + np.array([-1, -1, 1, 1]), image)
        if not len(rects):
            return Proposals(rects, torch.zeros(0))
        return Proposals(rects, torch.from_numpy(scores / scores.max()).flatten())


def thin_edges(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's edge strength from 0 to 1, which is 0 off the ridge of an edge, and its normal's angle."""
    smooth = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), (0, 0), BLUR)
    across, down = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    ridges = cv2.Canny(across, down, 1, 1, L2gradient=True) > 0
    lengths = np.hypot(across, down)
    angles = np.take_along_axis(np.arctan2(down, across), lengths.argmax(2, keepdims=True), 2)[..., 0] % np.pi
    strengths = lengths.max(2)
    strengths = (strengths / max(np.quantile(strengths, STRONG_QUANTILE), 1)).clip(max=1) * ridges
    return strengths.astype(np.float32), angles.astype(np.float32)
