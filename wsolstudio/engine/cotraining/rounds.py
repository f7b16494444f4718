"""Algorithm 1's second phase: in each round, each view is trained on what the others located in the round before."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.lesson import POSITIVE_IOU, Draw, Lesson, prepare_lesson, weighted_loss
from wsolstudio.engine.cotraining.rects import mean_overlap
from wsolstudio.engine.cotraining.view import Outputs, best_objects, look, mean_outputs
from wsolstudio.engine.descent import descend

Locator = Callable[[Outputs, slice], Objects]
"""From some views' mean outputs on `bags[a slice]` to the objects there, whose photos count from the slice's start."""


@dataclass(frozen=True)
class Schedule:
    rounds: int = 3
    steps: int = 300
    """In each round."""
    photos: int = 32
    batch: int = 512
    """A mini-batch is this many proposals from that many photos."""
    rate: float = 2e-3
    decay: float = 0.05
    positive_iou: float = POSITIVE_IOU
    regression: float = 1.0
    """The weight of the regressor's loss. At 0, boxes stay as they were proposed."""
    own_batches: bool = True
    weighted: bool = True


def cotrain(
    views: Sequence[nn.Module],
    bags: Bags,
    seeds: Objects,
    locate: Locator,
    schedule: Schedule,
    monitor: Monitor,
    stage: str = "Co-training the views",
    favourites: Locator | None = None,
) -> list[nn.ModuleList]:
    """Train views, which answer as `View` does. Returns a copy of them after each round, in evaluation mode.

    The first round learns the seeds. Fixed seeds stand in every round for all that is located for their photo's tag.
    A single view has nobody to learn from, and keeps to the seeds. The agreement that is plotted is between the views'
    `favourites`, by default their best-scored proposals.
    """
    team = nn.ModuleList(views).to(bags.rects.device)
    taught = [seeds[~seeds.fixed]] * len(team)
    history = []
    for number in range(1, schedule.rounds + 1):
        lessons = [_lesson(bags, objects, seeds[seeds.fixed], schedule) for objects in taught]
        _train(team, bags, lessons, schedule, monitor, f"{stage}, round {number} of {schedule.rounds}")
        history.append(copy.deepcopy(team))
        if len(team) > 1:
            taught, agreement = relocate(team, bags, locate, monitor, favourites)
            monitor.plot(agreement=agreement)
    return history


def relocate(
    views: nn.ModuleList, bags: Bags, locate: Locator, monitor: Monitor, favourites: Locator | None = None
) -> tuple[list[Objects], float]:
    """For each view, what the mean of the others locates; and the mean IoU between the views' own best boxes."""
    taught: list[list[Objects]] = [[] for _ in views]
    agreements = []
    for some in bags.slices():
        monitor.check()
        outputs = look(views, bags[some])
        for pupil, objects in enumerate(taught):
            found = locate(mean_outputs(outputs[:pupil] + outputs[pupil + 1 :]), some)
            objects.append(replace(found, photos=found.photos + some.start))
        own = [favourites(one, some) if favourites else best_objects(one, bags[some]) for one in outputs]
        agreements.append(mean_overlap(torch.stack([objects.rects for objects in own])))
    return [Objects.joined(objects) for objects in taught], float(torch.cat(agreements).mean().nan_to_num())


def _lesson(bags: Bags, located: Objects, given: Objects, schedule: Schedule) -> Lesson:
    if not schedule.weighted:
        located = replace(located, weights=torch.ones_like(located.weights))
    return prepare_lesson(bags, located.overruled_by(given), schedule.positive_iou)


def _train(
    views: nn.ModuleList, bags: Bags, lessons: Sequence[Lesson], schedule: Schedule, monitor: Monitor, stage: str
) -> None:
    def view_loss(view: nn.Module, inputs: Tensor, lesson: Lesson, draw: Draw) -> Tensor:
        batch = draw.batch(lesson, schedule.batch)
        rows = batch[0] * inputs.shape[1] + batch[1]
        logits, offsets = view(inputs.flatten(0, 1).index_select(0, rows))
        goals = lesson.labels[batch], lesson.offsets[batch], lesson.weights[batch], bags.tags[batch[0]]
        classifier, regressor = weighted_loss(logits, offsets, *goals)
        return classifier + schedule.regression * regressor

    def loss() -> Tensor:
        shared = Draw.random(bags, schedule.photos)
        draws = [Draw.random(bags, schedule.photos) if schedule.own_batches else shared for _ in views]
        return torch.stack([view_loss(*parts) for parts in zip(views, bags.inputs, lessons, draws, strict=True)]).mean()

    descend(views, loss, schedule.steps, schedule.rate, schedule.decay, monitor, stage)
