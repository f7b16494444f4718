from dataclasses import replace

import pytest
import torch
from torch import nn

from wsolstudio.core.errors import Cancelled
from wsolstudio.core.progress import Monitor
from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.rounds import Schedule, cotrain, relocate
from wsolstudio.engine.cotraining.view import View, best_objects, look, mean_outputs

PHOTOS = 70  # More than are looked at at once.
# Each two overlap by 0.25, so that a proposal which is not the object is a hard negative.
RECTS = torch.tensor([[0, 0, 0.25, 1], [0, 0, 1, 0.25], [0, 0, 1, 1]])
QUICK = Schedule(steps=25, photos=16, batch=48, rate=0.1)


def bags_of(inputs):
    present = torch.ones(PHOTOS, 3, dtype=torch.bool)
    return Bags(tuple(inputs), RECTS.expand(PHOTOS, 3, 4), present, present[:, :1])


def seeds_at(proposals, weights=None):
    weights = torch.ones(PHOTOS) if weights is None else weights
    return Objects.located(torch.arange(PHOTOS), torch.zeros(PHOTOS, dtype=torch.long), RECTS[proposals], weights)


def trained(bags, seeds, schedule=QUICK, monitor=None):
    torch.manual_seed(0)
    views = [View(nn.Identity(), inputs.shape[-1], 1) for inputs in bags.inputs]
    return cotrain(views, bags, seeds, lambda out, some: best_objects(out, bags[some]), schedule, monitor or Monitor())


def choices(views, bags):
    return mean_outputs(look(views, bags)).scores[..., 0].argmax(1)


def telling_bags():
    return bags_of([torch.eye(3).expand(PHOTOS, 3, 3)] * 3)


def test_a_view_is_never_taught_its_own_output():
    bags = telling_bags()
    views = nn.ModuleList(View(nn.Identity(), 3, 1) for _ in range(3))

    def taught(favourites):
        for view, logits in zip(views, favourites, strict=True):
            view.branches.weight.data[0] = torch.tensor(logits)
        return relocate(views, bags, lambda out, some: best_objects(out, bags[some]), Monitor())[0]

    mild = [[0.0, 1, 0], [0, 1, 0], [0, 1, 0]]
    before = taught(mild)
    for loud in range(3):
        after = taught([[-9.0, -9, 9] if view == loud else logits for view, logits in enumerate(mild)])
        for view in range(3):
            assert after[view].photos.tolist() == list(range(PHOTOS))
            assert (after[view].rects == RECTS[1 if view == loud else 2]).all()
        assert torch.equal(after[loud].weights, before[loud].weights)


def test_a_view_unlearns_wrong_seeds_that_only_it_could_remember():
    truth = torch.arange(PHOTOS) % 3
    looks = nn.functional.one_hot(truth, 3)[..., None].float()
    by_heart = torch.eye(PHOTOS * 3).view(PHOTOS, 3, -1)
    bags = bags_of([by_heart, looks, looks])
    seeds = seeds_at(torch.where(torch.arange(PHOTOS) < 14, (truth + 1) % 3, truth))
    history = trained(bags, seeds, replace(QUICK, steps=50))
    first, last = (look(views, bags)[0].scores[:14, :, 0].argmax(1) for views in (history[0], history[-1]))
    assert (first != truth[:14]).all()
    assert (last == truth[:14]).all()


def test_a_persons_boxes_stand_in_every_round():
    looks = torch.eye(6).view(2, 3, 6)[torch.arange(PHOTOS) % 2]
    bags, seeds = bags_of([looks] * 3), seeds_at(torch.zeros(PHOTOS, dtype=torch.long))
    given = replace(seeds_at(torch.ones(PHOTOS, dtype=torch.long)), fixed=torch.ones(PHOTOS, dtype=torch.bool))
    views = [View(nn.Identity(), 6, 1) for _ in range(3)]

    def always_the_last(outputs, some):
        return seeds_at(torch.full((PHOTOS,), 2))[torch.arange(len(outputs.scores))]

    everything = Objects.joined([seeds, given[given.photos % 2 == 1]])
    history = cotrain(views, bags, everything, always_the_last, QUICK, Monitor())
    assert choices(history[0], bags)[:2].tolist() == [0, 1]
    assert choices(history[-1], bags)[:2].tolist() == [2, 1]


@pytest.mark.parametrize(("weighted", "expected"), [(True, 0), (False, 1)])
def test_a_few_trusted_seeds_outweigh_many_doubtful_ones(weighted, expected):
    trusted = torch.arange(PHOTOS) < 20
    bags, seeds = telling_bags(), seeds_at((~trusted).long(), torch.where(trusted, 1, 0.02))
    [views] = trained(bags, seeds, replace(QUICK, rounds=1, weighted=weighted))
    assert (choices(views, bags) == expected).all()


@pytest.mark.parametrize("own_batches", [True, False])
def test_equal_views_part_only_through_their_own_mini_batches(own_batches):
    seeds = seeds_at(torch.arange(PHOTOS) % 3)
    [views] = trained(telling_bags(), seeds, replace(QUICK, rounds=1, own_batches=own_batches))
    assert torch.equal(views[0].branches.weight, views[1].branches.weight) != own_batches


def test_the_regressor_moves_a_proposal_onto_its_object():
    bags, seeds = telling_bags(), seeds_at(torch.zeros(PHOTOS, dtype=torch.long))
    wider = torch.tensor([0, 0, 0.3, 1])
    [views] = trained(bags, replace(seeds, rects=wider.expand(PHOTOS, 4)), replace(QUICK, rounds=1, steps=80))
    assert torch.allclose(mean_outputs(look(views, bags)).rects[0, 0], wider, atol=0.01)


def test_it_plots_its_figures_and_can_be_cancelled():
    seen = set()

    def listen(progress):
        seen.update(progress.figures)
        if "round 2" in progress.stage:
            monitor.cancel()

    monitor = Monitor(listen)
    with pytest.raises(Cancelled):
        trained(telling_bags(), seeds_at(torch.zeros(PHOTOS, dtype=torch.long)), monitor=monitor)
    assert seen == {"loss", "agreement"}
