import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wsolstudio.engine.cotraining.bags import Bags, Objects
from wsolstudio.engine.cotraining.lesson import UNKNOWN, Draw, prepare_lesson, weighted_loss
from wsolstudio.engine.cotraining.rects import mean_overlap, moved, offsets_between

# Against the left half, the IoUs are 1, 0.8, 0.2 and 0. The last is padding.
RECTS = [[0, 0, 0.5, 1], [0, 0, 0.4, 1], [0, 0, 0.1, 1], [0.6, 0, 1, 1], [0, 0, 0, 0]]


def two_photos():
    present = torch.tensor([[True] * 4 + [False]] * 2)
    return Bags((), torch.tensor([RECTS] * 2), present, torch.ones(2, 2, dtype=torch.bool))


def objects(*rows):
    return Objects.located(*(torch.tensor(column) for column in zip(*rows, strict=True)))


def test_proposals_are_positive_hard_negative_or_unknown_by_their_overlap():
    lesson = prepare_lesson(two_photos(), objects((1, 1, RECTS[0], 0.3)))
    assert lesson.labels[:, :4].tolist() == [[UNKNOWN] * 4, [1, 1, 2, UNKNOWN]]
    assert lesson.weights[1].tolist() == pytest.approx([0.3, 0.3, 0.3, 1, 0])
    # The centre moves by 0.05 of 0.4, and the width grows from 0.4 to 0.5.
    assert lesson.offsets[1, 1].tolist() == pytest.approx([1.25, 0, math.log(1.25) / 0.2, 0], abs=1e-5)


def test_each_proposal_follows_the_object_that_it_overlaps_most():
    lesson = prepare_lesson(two_photos(), objects((0, 0, RECTS[0], 0.9), (0, 1, RECTS[1], 0.2), (0, 0, RECTS[3], 0.5)))
    assert lesson.labels[0, :4].tolist() == [0, 1, 2, 0]
    assert lesson.weights[0, :4].tolist() == pytest.approx([0.9, 0.2, 0.2, 0.5])


def test_a_mini_batch_takes_proposals_before_padding():
    bags = two_photos()
    photos, proposals = Draw.random(bags, 3).batch(prepare_lesson(bags, objects((0, 0, RECTS[0], 1.0))), 12)
    assert len(photos) == 12
    assert bags.present[photos, proposals].all()


def test_equation_3_weighs_both_branches_by_the_teachers_score():
    logits = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8], [0.2, 0.5, 0.3]]).log()
    offsets = torch.tensor([[0.5, 0, 0, 3.0], [9, 9, 9, 9], [9, 9, 9, 9]])
    labels, weights = torch.tensor([0, 2, UNKNOWN]), torch.tensor([0.6, 0.4, 1.0])
    photo_tags = torch.tensor([[True, False]] * 3)
    classifier, regressor = weighted_loss(logits, offsets, labels, torch.zeros(3, 4), weights, photo_tags)
    assert classifier == pytest.approx(-(0.6 * math.log(0.5) + 0.4 * math.log(0.8) + math.log(0.2 + 0.3)) / 3)
    assert regressor == pytest.approx(0.6 * (0.125 + 2.5) / 3)


def test_agreement_is_the_mean_iou_of_each_two_views():
    assert mean_overlap(torch.tensor(RECTS[:3])) == pytest.approx((0.8 + 0.2 + 0.25) / 3)


@given(st.lists(st.floats(0, 0.1), min_size=4, max_size=4))
def test_offsets_lead_to_their_goal(nudges):
    rect = torch.tensor([0.2, 0.3, 0.7, 0.8])
    goal = rect + torch.tensor(nudges)
    assert torch.allclose(moved(rect, offsets_between(rect, goal)), goal, atol=1e-5)


@given(st.lists(st.floats(-1e4, 1e4), min_size=4, max_size=4))
def test_a_moved_rect_is_inside_the_photo_and_not_empty(offsets):
    rect = moved(torch.tensor([0.0, 0.9, 0.01, 1.0]), torch.tensor(offsets))
    assert (rect[2:] > rect[:2]).all()
    assert 0 <= rect.min() <= rect.max() <= 1
