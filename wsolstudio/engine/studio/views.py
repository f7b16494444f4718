"""Phase two: three views of each candidate teach one another what a whole object of each tag is like.

One sees the features in and round the mask, one their layout over the rect, and one the layout of the heat.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rounds import Schedule, cotrain
from wsolstudio.engine.cotraining.view import Outputs, View, look
from wsolstudio.engine.regions.dropout import SharedDropout
from wsolstudio.engine.studio.candidates import Candidates
from wsolstudio.engine.studio.selection import pick_objects

WIDTH = 128
DROPOUTS = (0.5, 0.5, 0.05)
ROUNDS = 3
STEPS = 150
FEWEST_STEPS = 40
STEPS_A_BAG = 1 / 8
"""Where that is more than `STEPS`. With more, a small collection would learn its mistakes by heart."""
SEEDS_A_BAG = 8
SEED_REACH = 4.0
TEACHING_WEIGHT = 3.0
"""Of the other views beside the prior, when they locate a view's lesson."""
VIEW_WEIGHTS = (1.0, 1.0, 0.3)
"""Of each view beside the prior, in the end. The last mostly repeats the prior."""
FLOOR = 1e-3


def new_views(widths: Sequence[int], tags: int) -> nn.ModuleList:
    return nn.ModuleList(
        View(nn.Sequential(SharedDropout(dropout), nn.Linear(width, WIDTH), nn.GELU()), WIDTH, tags)
        for width, dropout in zip(widths, DROPOUTS, strict=True)
    ).eval()


def train_views(
    candidates: Candidates, priors: Tensor, tagged: Tensor, given: Objects, device: torch.device, monitor: Monitor
) -> list[nn.ModuleList]:
    """The views after each round, on the CPU. `tagged` is (bags, tags), and the `photos` of `given` are bags."""
    usual = usual_best(candidates, priors)

    def locate(scores: Tensor, some: slice) -> Objects:
        return sure_objects(candidates[some], scores, usual)[0]

    def locate_by_views(outputs: Outputs, some: slice) -> Objects:
        opinion = _own_tag(outputs.scores.cpu(), candidates.tags[some])
        return _to(locate(priors[some] + TEACHING_WEIGHT * opinion, some), device)

    def favourites(outputs: Outputs, some: slice) -> Objects:
        bags = candidates[some]
        scores = alone(_own_tag(outputs.scores.cpu(), bags.tags), priors[some]).masked_fill(~bags.present, -torch.inf)
        which, (merit, best) = torch.arange(len(bags)), scores.max(1)
        return Objects.located(which, bags.tags, bags.rects[which, best], merit)

    bags = _as_bags(candidates, tagged, device)
    seeds = _to(Objects.joined([locate(priors, slice(None)), given]), device)
    steps = max(min(STEPS, FEWEST_STEPS + len(candidates)), int(STEPS_A_BAG * len(candidates)))
    schedule = Schedule(rounds=ROUNDS, steps=steps, batch=256, positive_iou=0.6, regression=0)
    views = new_views([seen.shape[2] for seen in bags.inputs], tagged.shape[1])
    rounds = cotrain(list(views), bags, seeds, locate_by_views, schedule, monitor, favourites=favourites)
    return [team.cpu() for team in rounds]


def usual_best(candidates: Candidates, scores: Tensor) -> Tensor:
    return scores.masked_fill(~candidates.present, -torch.inf).amax(1).median()


def sure_objects(candidates: Candidates, scores: Tensor, usual: Tensor) -> tuple[Objects, Tensor]:
    """The objects to learn from, whose `photos` are bags, and which candidate each is. A `usual` score weighs 1."""
    picks = pick_objects(candidates, scores, SEEDS_A_BAG, SEED_REACH)
    bags, turn = picks.distinct.nonzero().unbind(1)
    trust, index = 2 * ((picks.merit[bags, turn] - usual) / 3).sigmoid(), picks.index[bags, turn]
    return Objects.located(bags, candidates.tags[bags], candidates.rects[bags, index], trust), index


def opinions(rounds: Sequence[nn.ModuleList], candidates: Candidates) -> Tensor:
    """(rounds, 3, bags, candidates) logarithms of the probability that the candidate is an object of its bag's tag."""

    def of(views: nn.ModuleList, some: slice) -> Tensor:
        looks, layout, heat_layout = (outputs.scores for outputs in look(views, bags[some]))
        # The heat's layout does not say whose heat it is, so that view speaks for any tag.
        any_tag = heat_layout.sum(2).clamp(min=FLOOR).log()
        return torch.stack([_own_tag(looks, candidates.tags[some]), _own_tag(layout, candidates.tags[some]), any_tag])

    bags = _as_bags(candidates, torch.zeros(0), torch.device("cpu"))
    return torch.stack([torch.cat([of(views, some) for some in bags.slices()], 1) for views in rounds])


def alone(opinion: Tensor, priors: Tensor) -> Tensor:
    """A view's own scores, in which the prior only settles what the view cannot."""
    return 2 * opinion + priors / 4


def verdict(view_opinions: Tensor) -> Tensor:
    return torch.tensordot(torch.tensor(VIEW_WEIGHTS), view_opinions, 1)


def _own_tag(scores: Tensor, tags: Tensor) -> Tensor:
    return scores[torch.arange(len(tags)), :, tags].clamp(min=FLOOR).log()


def _as_bags(candidates: Candidates, tagged: Tensor, device: torch.device) -> Bags:
    inputs = tuple(seen.to(device) for seen in (candidates.looks, candidates.layout, candidates.heat_layout))
    return Bags(inputs, candidates.rects.to(device), candidates.present.to(device), tagged.to(device))


def _to(objects: Objects, device: torch.device) -> Objects:
    return Objects(*(tensor.to(device) for tensor in vars(objects).values()))
