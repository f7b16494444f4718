"""Finds what is unlike a tag's usual objects, as a cat is among raccoons.

Where a tag is on nearly every photo, the tags say nothing of what it is not, and any thing at all is hot.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.studio.candidates import Candidates
from wsolstudio.engine.studio.heat import ramp

EVERYWHERE = (0.7, 0.9)
STRANGE = (2.0, 5.0)
"""In units of how far below the median a tag's objects usually lie."""
MOST_COST = 12.0
FEWEST_OBJECTS = 20


@dataclass(frozen=True)
class Strangers:
    """Each tensor starts with (tags,)."""

    usual_looks: Tensor
    median: Tensor
    spread: Tensor
    most_cost: Tensor

    def costs(self, candidates: Candidates) -> Tensor:
        """(bags, candidates), none for the least strange of a bag."""
        tags = candidates.tags
        likeness = F.cosine_similarity(candidates.own_looks(), self.usual_looks[tags, None], 2)
        strangeness = ramp((self.median[tags, None] - likeness) / self.spread[tags, None], *STRANGE)
        least = strangeness.masked_fill(~candidates.present, 1).amin(1, keepdim=True)
        return self.most_cost[tags, None] * (strangeness - least).clamp(min=0)


def learn_strangers(objects: Objects, looks: Tensor, tagged: Tensor) -> Strangers:
    """`looks` are those of the `objects`; `tagged` is (photos, tags)."""
    members = F.one_hot(objects.tags, tagged.shape[1]).bool()
    usual_looks = (members * objects.weights[:, None]).T @ F.normalize(looks, dim=1)
    likeness = F.cosine_similarity(looks, usual_looks[objects.tags])[:, None].where(members, torch.nan)
    lower, median = likeness.nanquantile(torch.tensor([0.25, 0.5]), 0).nan_to_num()
    most_cost = MOST_COST * ramp(tagged.float().mean(0), *EVERYWHERE) * (members.sum(0) >= FEWEST_OBJECTS)
    return Strangers(usual_looks, median, (median - lower).clamp(min=0.02), most_cost)
