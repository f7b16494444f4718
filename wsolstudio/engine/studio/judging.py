"""The trained heads' verdict on one photo's candidates: which are objects, and how likely each is to be right."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.engine.cotraining.rects import overlaps
from wsolstudio.engine.studio.candidates import Candidates
from wsolstudio.engine.studio.fitting import fit
from wsolstudio.engine.studio.fixes import Taste
from wsolstudio.engine.studio.selection import pick_objects
from wsolstudio.engine.studio.views import alone, verdict

MOST_OBJECTS = 30
REACH = 18.0
SAME_REGION_IOU = 0.7
MOST_NEED = 6.0

SIGN_WEIGHTS = {
    "always": 4.0,
    "prior": 0.5,
    "views": 0.33,
    "support": 0.4,
    "lead": 0.1,
    "agreement": 0.7,
    "claimed": -1.0,
    "likeness": 0.5,  # To the tag's first object in this photo.
    "strength": 0.0,  # Counts only as a person's decisions show that it should.
}
"""A box's score is the logistic function of its signs, so weighted."""
SIGN_PULL = 8.0


@dataclass(frozen=True)
class Judgement:
    """Of the bags of one photo."""

    tags: Tensor
    scores: Tensor
    """(bags, candidates) logarithms; minus infinity for padding and for what a person rejected."""
    view_scores: Tensor
    """(rounds, 3, bags, candidates): what each view makes of the prior."""
    rects: Tensor
    """(bags, picks, 4)."""
    valid: Tensor
    signs: Tensor
    """(bags, picks, signs)."""

    def sign(self, name: str) -> Tensor:
        return self.signs[..., list(SIGN_WEIGHTS).index(name)]

    def chances(self, sign_weights: Tensor) -> Tensor:
        """(bags, picks)."""
        return (self.signs @ sign_weights).sigmoid() * self.valid


def judge(candidates: Candidates, taste: Taste, said: Tensor, barred: Tensor, costs: Tensor | float) -> Judgement:
    """`said` are the views' `opinions`, from which the `costs` are taken. The `barred` are not chosen."""
    priors = taste.priors(candidates).masked_fill(~candidates.present | barred, -torch.inf)
    opinion = verdict(said[-1]) - costs
    scores = priors + opinion
    picks = pick_objects(candidates, scores, MOST_OBJECTS, REACH)
    bags = torch.arange(len(candidates))[:, None]
    rects = candidates.rects[bags, picks.index]

    # Alone, would each view choose this box from among those that touch it?
    view_scores = alone(said, priors)
    near = overlaps(rects[:, :, None], candidates.rects[:, None])
    touching = candidates.nested[bags, picks.index] | (near > 0.2)
    choices = view_scores[-1][:, :, None].masked_fill(~touching, -torch.inf).argmax(3, keepdim=True)
    agreement = near.expand(3, -1, -1, -1).gather(3, choices).mean((0, 3))

    # One region is seldom an object of two tags.
    merit = picks.merit.masked_fill(~picks.valid, -torch.inf)
    contested = (overlaps(rects[:, :, None, None], rects) > SAME_REGION_IOU) & (bags != bags.T)[:, None, :, None]
    # It goes to the tag that has the poorer second choice.
    best, second = F.pad(merit, (0, 1), value=-torch.inf).topk(2).values[..., None].unbind(1)
    need = (merit - torch.where(merit == best, second, best)).nan_to_num(0).clamp(-MOST_NEED, MOST_NEED) + merit / 2
    rival = torch.where(contested, need, -torch.inf).amax((2, 3))
    looks = F.normalize(candidates.looks[bags, picks.index].float(), dim=2)
    signs = {
        "always": torch.ones_like(merit),
        "prior": taste.untaught().priors(candidates)[bags, picks.index].clamp(min=-20),
        "views": opinion[bags, picks.index],
        "support": picks.support.clamp(min=0.1).log(),
        "lead": picks.lead.clamp(0.02, 1).log(),
        "strength": candidates.strength[bags, picks.index].clamp(0.02, 1).log(),
        "agreement": agreement,
        "claimed": ((rival - need) / 2).nan_to_num(-torch.inf).sigmoid(),
        "likeness": (looks * looks[:, :1]).sum(2) - 1,
    }
    stacked = torch.stack([signs[name] for name in SIGN_WEIGHTS], 2)
    return Judgement(candidates.tags, scores, view_scores, taste.adjusted(rects, candidates.tags), picks.valid, stacked)


def calibrate(signs: Tensor, correct: Tensor) -> Tensor:
    """The signs' weights, moved from the usual ones as far as a person's verdicts on (n, signs) boxes call for."""
    usual = torch.tensor(list(SIGN_WEIGHTS.values()))
    if not len(signs):
        return usual
    change = nn.Parameter(torch.zeros_like(usual))
    scale = signs.square().mean(0).clamp(min=1)

    def loss() -> Tensor:
        misfit = F.binary_cross_entropy_with_logits(signs @ (usual + change), correct.float(), reduction="sum")
        return misfit + SIGN_PULL * (scale * change.square()).sum()

    fit([change], loss)
    return usual + change.detach()
