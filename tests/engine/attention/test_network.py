import math

import pytest
import torch

from wsolstudio.engine.attention.network import AttentionNetwork, guidance_loss, logistic_loss
from wsolstudio.engine.regions.sample import NEVER

FEATURES = torch.tensor([[[1.0, 0], [0, 2], [5, 5]]])
LAST_IS_PADDING = torch.tensor([[0, 0, NEVER]])


def network():
    made = AttentionNetwork(2, 2).eval()
    made.attention.weight.data = torch.tensor([[1.0, 0], [0, 1]])
    made.classifier.weight.data = torch.tensor([[2.0, -1], [1, 1]])
    made.classifier.bias.data = torch.tensor([0.5, 0])
    return made


def test_equations_1_and_2_for_each_tag():
    attention, scores = network()(FEATURES, LAST_IS_PADDING)
    first, second = math.e / (math.e + 1), 1 / (1 + math.e**2)
    assert attention[0].tolist() == [pytest.approx([first, 1 - first, 0]), pytest.approx([second, 1 - second, 0])]
    # z is (first, 2 - 2 first) for one tag, and (second, 2 - 2 second) for the other.
    assert scores[0].tolist() == pytest.approx([2 * first - (2 - 2 * first) + 0.5, second + 2 - 2 * second])


def test_objectness_multiplies_the_attention():
    attention, _ = AttentionNetwork(2, 1).eval()(FEATURES, torch.tensor([[0.1, 0.3, 0.4]]).log())
    assert attention.flatten().tolist() == pytest.approx([0.125, 0.375, 0.5])


def test_equation_3_weighs_one_positive_as_much_as_three_negatives():
    scores, tags = torch.tensor([[2.0], [1], [0], [-1]]), torch.tensor([[True], [False], [False], [False]])
    positive, negatives = math.log(1 + math.exp(-2)), [math.log(1 + math.exp(f)) for f in (1, 0, -1)]
    assert logistic_loss(scores, tags, torch.tensor([0.25])) == pytest.approx((positive + sum(negatives) / 3) / 2)


def test_training_drops_four_fifths_of_the_channels():
    torch.manual_seed(0)
    kept = AttentionNetwork(2, 1).train().dropout(torch.ones(100, 3, 100))
    assert (kept == 0).float().mean() == pytest.approx(0.8, abs=0.02)
    assert kept.max() == pytest.approx(5)


def test_only_tags_that_a_person_boxed_are_guided():
    attention = torch.tensor([[[0.1, 0.3, 0.6], [0.2, 0.2, 0.6]]])
    on_object = torch.tensor([[[True, True, False], [False, False, False]]])
    assert guidance_loss(attention, on_object, torch.tensor([0.5, 0.5])) == pytest.approx(-math.log(0.4) / 2)
