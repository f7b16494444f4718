"""Features and proposals as the compact arrays that the cache holds."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.cache import Arrays
from wsolstudio.extensions.proposals import Proposals

LEVELS = 16
MASK_LEVELS = 15


def pack_features(batch: Tensor) -> list[Arrays]:
    """Of (photos, rows, columns, channels), on their device, so that an eighth of the bytes leave it.

    Four bits a value, between each channel's extremes in its photo. The noise is far below that of dropout.
    """
    values = batch.float()
    low, high = values.flatten(1, 2).aminmax(dim=1)
    step = ((high - low) / (LEVELS - 1)).clamp(min=1e-12)
    codes = ((values - low[:, None, None]) / step[:, None, None]).round().to(torch.uint8)
    upper, lower = F.pad(codes, (0, low.shape[1] % 2)).chunk(2, -1)
    parts = (part.cpu().numpy() for part in (upper << 4 | lower, low, step))
    return [{"codes": codes, "low": low, "step": step} for codes, low, step in zip(*parts, strict=True)]


def unpack_features(arrays: Arrays) -> Tensor:
    codes, low, step = (torch.from_numpy(arrays[name]) for name in ("codes", "low", "step"))
    return torch.cat([codes >> 4, codes & 15], -1)[..., : len(low)].float().mul_(step).add_(low)


def pack_proposals(proposals: Proposals) -> dict[str, np.ndarray]:
    rects = proposals.rects.float().cpu().clamp(0, 1)
    keep = (rects[:, 2:] > rects[:, :2]).all(1)
    arrays = {"rects": rects[keep].numpy(), "scores": proposals.scores.float().cpu()[keep].numpy()}
    if proposals.masks is not None:
        arrays["masks"] = (proposals.masks.float().cpu()[keep] * MASK_LEVELS).round().to(torch.uint8).numpy()
    if proposals.wholeness is not None:
        arrays["wholeness"] = proposals.wholeness.float().cpu()[keep].numpy()
    return arrays


def unpack_proposals(arrays: Arrays) -> Proposals:
    masks = torch.from_numpy(arrays["masks"]) / MASK_LEVELS if "masks" in arrays else None
    wholeness = torch.from_numpy(arrays["wholeness"]) if "wholeness" in arrays else None
    return Proposals(torch.from_numpy(arrays["rects"]), torch.from_numpy(arrays["scores"]), masks, wholeness)
