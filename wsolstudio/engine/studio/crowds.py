"""Finds the tags that come in crowds, where a small share of a hot region is an object and not a part of one."""

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.studio.candidates import CUE_WEIGHTS, Candidates
from wsolstudio.engine.studio.heat import ramp
from wsolstudio.engine.studio.selection import pick_objects

FOR_THE_WHOLE = ("cover", "rect cover", "not a part")
"""The cues that prefer one large thing to several small ones."""
MOST_PIECES = 12
REACH = 4.0
ALIKE = (0.65, 0.85)
CROWDED = (0.25, 0.4)
DOUBTING_PHOTOS = 3
"""A tag is taken to have so many more photos, with no crowd, so that one or two do not decide."""


def waived_cues(candidates: Candidates, tags: int) -> Tensor:
    """(tags, cues) shares. Without those cues, a crowd falls into like pieces and a bicycle into unlike ones."""
    for_the_whole = torch.tensor([name in FOR_THE_WHOLE for name in CUE_WEIGHTS])
    other_weights = torch.tensor(list(CUE_WEIGHTS.values())) * ~for_the_whole
    pieces = pick_objects(candidates, candidates.cues @ other_weights, MOST_PIECES, REACH)
    looks = F.normalize(candidates.own_looks(torch.arange(len(candidates))[:, None], pieces.index), dim=2)
    others = pieces.distinct[:, 1:]
    alike = (ramp((looks[:, 1:] * looks[:, :1]).sum(2), *ALIKE) * others).sum(1) / (others.sum(1) + 1)
    photos = candidates.tags.bincount(minlength=tags) + DOUBTING_PHOTOS
    return ramp(candidates.tags.bincount(alike, tags).float() / photos, *CROWDED)[:, None] * for_the_whole
