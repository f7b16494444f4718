"""A box's mask by GrabCut (Rother et al. 2004), as in section 4.3 of the attention network's paper. Needs no model."""

import cv2
import numpy as np

from wsolstudio.core.box import Rect
from wsolstudio.core.geometry import clip
from wsolstudio.core.picture import Picture
from wsolstudio.imaging.masks import encode_mask
from wsolstudio.imaging.pixels import read_pixels

LONGEST_SIDE = 200
SHORTEST_SIDE = 16
SURROUNDINGS = 0.3
"""The background's colours are learned this far round the rect, in its sides."""
ITERATIONS = 4
LEAST_SHARE = 0.02


def outline(picture: Picture, rect: Rect) -> bytes:
    """The mask of the object in a rect, as `Box.mask`. Where nothing stands out, it is the whole rect."""
    x0, y0, x1, y1 = clip(rect, picture.width, picture.height)
    sides = np.maximum([x1 - x0, y1 - y0], 1)
    pixels = read_pixels(picture, at_least=round(min(picture.width, picture.height) * LONGEST_SIDE / sides.max()))
    inside = np.maximum(sides * LONGEST_SIDE / sides.max(), SHORTEST_SIDE).round().astype(int)
    margin = (inside * SURROUNDINGS).round().astype(int)

    columns = _places(x0 / picture.width, sides[0] / picture.width, inside[0], margin[0]) * pixels.shape[1]
    rows = _places(y0 / picture.height, sides[1] / picture.height, inside[1], margin[1]) * pixels.shape[0]
    image = np.ascontiguousarray(pixels[np.ix_(rows.astype(int), columns.astype(int))])

    labels = np.zeros(image.shape[:2], np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(
        image,
        labels,
        (*margin.tolist(), *inside.tolist()),
        np.zeros((1, 65)),
        np.zeros((1, 65)),
        ITERATIONS,
        cv2.GC_INIT_WITH_RECT,
    )
    mask = labels[margin[1] : -margin[1], margin[0] : -margin[0]] == cv2.GC_PR_FGD
    return encode_mask(mask | (mask.mean() < LEAST_SHARE))


def _places(start: float, length: float, count: int, margin: int) -> np.ndarray:
    """Where a line of the working copy's pixels lie in the photo, as shares.

    Past the photo's edge its outermost pixels repeat, so even a rect over the whole photo has a background.
    """
    return (start + (np.arange(-margin, count + margin) + 0.5) * length / count).clip(0, 1 - 1e-9)
