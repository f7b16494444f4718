"""Where SAM is asked to look."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import nms

from wsolstudio.extensions.proposals import Proposals
from wsolstudio.extensions.tensors import components, mask_rects
from wsolstudio_builtins.grouping import describe_patches, group_patches, spread

BLIND_POINTS = 32
POINTS_A_HINT = 10
MOST_POINTS = 30
PEAKS_A_LOOK = 12
HOT = 0.45
SURE_MASK = 0.5
HINT_CUTS = (0.25, 0.45, 0.65)
RECTS_A_CUT = 3
SAME_PROMPT_IOU = 0.7


def first_prompts(features: Tensor, hints: Tensor | None) -> tuple[Tensor, Tensor]:
    """(n, 2) points and (m, 4) rects, as shares of the photo; at least one of each."""
    if hints is None:
        return _blind_prompts(features)
    return _hinted_points(features, hints), _hinted_rects(hints)


def unexplained_peaks(hints: Tensor, found: Proposals, asked: Tensor) -> Tensor:
    """(n, 2) points on hot spots that were not asked about, and that no sure, hot mask covers."""
    assert found.masks is not None
    hot = hints.amax(0)
    grid = torch.tensor(hot.shape[::-1])
    explaining = (found.scores > SURE_MASK) & ((found.masks * hot).sum((1, 2)) > HOT * found.masks.sum((1, 2)))
    left = hot * (found.masks[explaining] < 0.2).all(0)
    columns, rows = (asked * grid).long().T
    left[rows, columns] = 0
    peaks = (left == F.max_pool2d(left[None], 3, 1, 1)[0]) & (left > HOT)
    return (peaks.nonzero()[left[peaks].argsort(descending=True)[:PEAKS_A_LOOK]].flip(1) + 0.5) / grid


def _blind_prompts(features: Tensor) -> tuple[Tensor, Tensor]:
    """A grid that bends to the photo: a point on each part that looks unlike the others, and a rect on each union."""
    grouping = group_patches(features, BLIND_POINTS)
    unions = mask_rects(grouping.masks[len(grouping.centres) - 1 :])
    return grouping.centres, unions[nms(unions, torch.arange(len(unions)).float(), SAME_PROMPT_IOU)]


def _hinted_points(features: Tensor, hints: Tensor) -> Tensor:
    """Points on hot patches that differ in looks or place, so that each part and each neighbour gets one."""
    _, places, descriptions = describe_patches(features)
    count = max(min(POINTS_A_HINT, MOST_POINTS // len(hints)), 2)
    return places[sorted({index for hint in hints for index in spread(descriptions, count, hint.flatten() ** 2)})]


def _hinted_rects(hints: Tensor) -> Tensor:
    found = []
    for hint in hints:
        for cut in HINT_CUTS:
            parts = components(hint >= cut * hint.max())
            heaviest = (parts * hint).sum((1, 2)).argsort(descending=True)[:RECTS_A_CUT]
            found.append(mask_rects(parts[heaviest]))
    rects = torch.cat(found)
    return rects[nms(rects, -torch.arange(len(rects)).float(), SAME_PROMPT_IOU)]
