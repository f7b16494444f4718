"""Section 3.2, phase two, as ML-LocNet sets it up; and section 4.3's last retraining, L+."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rounds import Schedule, cotrain
from wsolstudio.engine.cotraining.view import View, best_objects, look, mean_outputs
from wsolstudio.engine.ml_locnet.views import Outlook
from wsolstudio.engine.regions.dropout import SharedDropout

DROPOUT = 0.2
EPOCHS_A_ROUND = 4
STEPS_A_TAG = 9
FEWEST_STEPS, MOST_STEPS = 80, 600
RETRAINED_WIDTH = 512


def new_view(channels: int, width: int, tags: int) -> View:
    return View(nn.Sequential(SharedDropout(DROPOUT), nn.Linear(channels, width), nn.ReLU()), width, tags)


def new_views(outlooks: Sequence[Outlook], tags: int) -> nn.ModuleList:
    return nn.ModuleList(new_view(outlook.channels, outlook.width, tags) for outlook in outlooks)


def new_retrained(outlooks: Sequence[Outlook], tags: int) -> nn.ModuleList:
    """L+: a single view that sees all that the three do."""
    return nn.ModuleList([new_view(sum(outlook.channels for outlook in outlooks), RETRAINED_WIDTH, tags)])


def schedule_for(bags: Bags) -> Schedule:
    """Each tag needs its share of the steps, however few the photos: a view that is still unsure teaches noise."""
    photos, tags = bags.tags.shape
    steps = max(EPOCHS_A_ROUND * photos // Schedule.photos, STEPS_A_TAG * tags, FEWEST_STEPS)
    return Schedule(steps=min(steps, MOST_STEPS))


def refine(views: nn.ModuleList, bags: Bags, seeds: Objects, schedule: Schedule, monitor: Monitor) -> nn.ModuleList:
    """The views after each round. Each locates one object a tag, as in the paper."""
    return nn.ModuleList(
        cotrain(list(views), bags, seeds, lambda outputs, some: best_objects(outputs, bags[some]), schedule, monitor)
    )


def retrain(pupil: nn.ModuleList, views: Sequence[nn.Module], bags: Bags, given: Objects, monitor: Monitor) -> None:
    """Train L+ on what the mean of all views locates."""
    taught = [given]
    for some in bags.slices():
        monitor.check()
        found = best_objects(mean_outputs(look(views, bags[some])), bags[some])
        taught.append(replace(found, photos=found.photos + some.start))
    schedule = schedule_for(bags)
    schedule = replace(schedule, rounds=1, steps=schedule.rounds * schedule.steps)
    refine(pupil, as_one_view(bags), Objects.joined(taught), schedule, monitor)


def as_one_view(bags: Bags) -> Bags:
    inputs: tuple[Tensor, ...] = (torch.cat(bags.inputs, -1),)
    return replace(bags, inputs=inputs)
