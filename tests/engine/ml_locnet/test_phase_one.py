import math

import pytest
import torch

from wsolstudio.engine.ml_locnet.seeds import hottest_rects, voted_heat
from wsolstudio.engine.ml_locnet.two_stream import TwoStream, binary_log_loss, drop_regions, region_scores
from wsolstudio.engine.ml_locnet.views import OUTLOOKS
from wsolstudio.engine.regions.projection import CHANNELS
from wsolstudio.engine.regions.sample import NEVER


def test_equation_1_multiplies_a_softmax_over_tags_by_one_over_regions():
    classes, regions = torch.tensor([[[2.0, 1], [1, 3]]]).log(), torch.tensor([[[1.0, 3], [4, 1]]]).log()
    # With the background's 1, the two regions' sums over tags are 4 and 5.
    expected = torch.tensor([[[2 / 4 * 1 / 4, 1 / 5 * 3 / 4], [1 / 4 * 4 / 5, 3 / 5 * 1 / 5]]])
    assert torch.allclose(region_scores(classes, regions), expected)


def test_equation_2_is_the_log_loss_of_the_summed_scores():
    loss = binary_log_loss(torch.tensor([[[0.5, 0.2], [0.1, 0.3]]]), torch.tensor([[True, False]]))
    assert loss == pytest.approx(-math.log(0.7) - math.log(0.6), abs=1e-4)


def test_a_wholly_wrong_answer_has_a_finite_loss():
    assert binary_log_loss(torch.tensor([[[0.0], [1.0001]]]), torch.tensor([[True, False]])).isfinite()


def test_each_views_weight_is_learned_and_gates_it():
    network = TwoStream(OUTLOOKS, 2).eval()
    torch.nn.init.normal_(network.streams.weight)
    network.alphas.data[1] = 0
    first, second, third, other = torch.randn(4, 1, 5, CHANNELS)
    classes, _ = network([first, second, third])
    assert torch.equal(classes, network([first, other, third])[0])
    assert not torch.equal(classes, network([other, second, third])[0])
    classes.sum().backward()
    assert network.alphas.grad.all()


def test_region_dropout_keeps_other_proposals_each_time_and_no_padding():
    torch.manual_seed(0)
    kept = drop_regions(torch.tensor([[-3.0, -1, 0, -2, NEVER, NEVER]] * 100), 2)
    assert {frozenset(row) for row in kept.tolist()} == {frozenset((a, b)) for a in range(4) for b in range(a)}


def test_the_heat_is_the_proposals_votes_scaled_to_one():
    rects, scores = torch.tensor([[[0, 0, 1, 0.5], [0.5, 0, 1, 1]]]), torch.tensor([[0.3, 0.1]])
    assert torch.allclose(voted_heat(rects, scores, side=2), torch.tensor([[[0.75, 1], [0, 0.25]]]))


def test_the_seed_is_the_largest_hot_part_and_not_the_hottest():
    heat = torch.tensor([[[1, 0, 0, 0], [0, 0, 0.5, 0.6], [0, 0.49, 0.5, 0], [0, 0, 0.49, 0]]])
    assert hottest_rects(heat).tolist() == [[0.5, 0.25, 1, 0.75]]


def test_without_votes_the_seed_is_the_whole_photo():
    assert hottest_rects(voted_heat(torch.rand(1, 3, 4), torch.zeros(1, 3))).tolist() == [[0, 0, 1, 1]]
