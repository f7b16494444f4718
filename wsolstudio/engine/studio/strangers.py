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
    examples: Tensor
    """(n, channels) unit vectors: each tag's usual looks, and those of each object that a person boxed."""
    example_tags: Tensor
    median: Tensor
    spread: Tensor
    most_cost: Tensor
    """(tags,) each. The first two are of how like its usual looks a tag's objects are."""

    def costs(self, candidates: Candidates, barred: Tensor) -> Tensor:
        """(bags, candidates), none for the least strange of a bag that is not `barred`."""
        tags = candidates.tags
        if not self.most_cost[tags].any():
            return torch.zeros(candidates.present.shape)
        cosines = F.normalize(candidates.own_looks(), dim=2) @ self.examples.T
        likeness = cosines.masked_fill(self.example_tags != tags[:, None, None], -1).amax(2)
        strangeness = ramp((self.median[tags, None] - likeness) / self.spread[tags, None], *STRANGE)
        least = strangeness.masked_fill(~candidates.present | barred, 1).amin(1, keepdim=True)
        return self.most_cost[tags, None] * (strangeness - least).clamp(min=0)


def learn_strangers(objects: Objects, looks: Tensor, given: Objects, given_looks: Tensor, tagged: Tensor) -> Strangers:
    """Of the `objects` that were located and those that a person has `given`. `tagged` is (photos, tags)."""
    members = F.one_hot(objects.tags, tagged.shape[1]).bool()
    usual_looks = (members * objects.weights[:, None]).T @ F.normalize(looks, dim=1)
    likeness = F.cosine_similarity(looks, usual_looks[objects.tags])[:, None].where(members, torch.nan)
    lower, median = likeness.nanquantile(torch.tensor([0.25, 0.5]), 0).nan_to_num()
    most_cost = MOST_COST * ramp(tagged.float().mean(0), *EVERYWHERE) * (members.sum(0) >= FEWEST_OBJECTS)
    matters = most_cost[given.tags] > 0
    examples = F.normalize(torch.cat([usual_looks, given_looks[matters]]), dim=1)
    example_tags = torch.cat([torch.arange(len(usual_looks)), given.tags[matters]])
    return Strangers(examples, example_tags, median, (median - lower).clamp(min=0.02), most_cost)
