"""Tensor helpers that the engine and plugins share."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from wsolstudio.extensions.model import Pixels

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)
SPECK_SHARE = 0.1


def model_input(photos: Sequence[Pixels], width: int, height: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """(photos, 3, height, width), resized and standardised as models pretrained on ImageNet expect."""
    # Pinned bytes cross to a GPU while it works on the batch before.
    batch = torch.empty(len(photos), height, width, 3, dtype=torch.uint8, pin_memory=device.type == "cuda")
    for place, pixels in zip(batch.numpy(), photos, strict=True):
        place[:] = Image.fromarray(pixels).resize((width, height), Image.Resampling.BICUBIC)
    mean, std = _standard(device)
    return ((send(batch, device).permute(0, 3, 1, 2) - mean) / std).to(dtype)


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """To a device, without waiting for the work that CUDA has queued."""
    return tensor.to(device, non_blocking=device.type == "cuda")


@cache
def _standard(device: torch.device) -> Tensor:
    return torch.tensor([IMAGENET_MEAN, IMAGENET_STD], device=device).view(2, 3, 1, 1)


def mask_rects(masks: Tensor) -> Tensor:
    """(n, 4) tight rects of (n, height, width) boolean masks, as shares. An empty mask gets a rect of no size."""
    sides = []
    for filled in (masks.view(torch.uint8).amax(1), masks.view(torch.uint8).amax(2)):
        size = filled.shape[1]
        start = filled.argmax(1)
        end = (size - filled.flip(1).argmax(1)) * filled.amax(1)
        sides.append(torch.stack([start, end], 1) / size)
    return torch.stack(sides, 2).flatten(1)


def spans(starts: Tensor, ends: Tensor, cells: int) -> Tensor:
    """(..., cells): the share of each cell of a line that lies between a start and an end, given as shares."""
    edges = torch.arange(cells, device=starts.device)
    return (ends[..., None] * cells - edges).clamp(0, 1) - (starts[..., None] * cells - edges).clamp(0, 1)


def rect_masks(rects: Tensor, rows: int, columns: int) -> Tensor:
    """(n, rows, columns): the share of each patch that is inside each of (n, 4) rects, given as shares."""
    return spans(rects[:, 1], rects[:, 3], rows)[:, :, None] * spans(rects[:, 0], rects[:, 2], columns)[:, None]


def clean_masks(masks: Tensor) -> Tensor:
    """(n, height, width) boolean masks on the CPU, without the far specks that would stretch their rects."""
    import cv2

    cleaned = masks.cpu().numpy().copy()
    for mask in cleaned:
        count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)
        if count > 2:
            sizes = np.bincount(labels[mask], minlength=count)
            mask[:] = (sizes >= SPECK_SHARE * sizes.max())[labels]
    return torch.from_numpy(cleaned)


def components(mask: Tensor) -> Tensor:
    """(n, rows, columns): the connected parts of a boolean (rows, columns) mask on the CPU."""
    import cv2

    count, labels = cv2.connectedComponents(mask.contiguous().numpy().view(np.uint8), connectivity=8)
    return torch.from_numpy(labels == np.arange(1, count)[:, None, None])
