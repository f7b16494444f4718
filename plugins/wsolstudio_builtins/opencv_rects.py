"""What the proposal sources that come from OpenCV share."""

import math

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wsolstudio.extensions.model import Pixels

SHORTEST_SIDE = 32


def resized(pixels: Pixels, area: int) -> np.ndarray:
    """To about `area` pixels, so that every photo takes as long. Even a panorama keeps some height."""
    height, width, _ = pixels.shape
    columns = min(max(round(math.sqrt(area * width / height)), SHORTEST_SIDE), area // SHORTEST_SIDE)
    return cv2.resize(pixels, (columns, area // columns), interpolation=cv2.INTER_AREA)


def as_shares(found: ArrayLike, image: np.ndarray) -> Tensor:
    """(n, 4) corners, as shares of the image, from OpenCV's left, top, width and height."""
    corners, sides = torch.from_numpy(np.asarray(found, np.float32).reshape(-1, 4)).chunk(2, 1)
    return torch.cat([corners, corners + sides], 1) / torch.tensor([image.shape[1], image.shape[0]] * 2)
