from dataclasses import astuple

import pytest

from wsolstudio.core.box import Box
from wsolstudio.core.metrics import score_boxes

LEFT, RIGHT, NOWHERE = (0, 0, 10, 10), (20, 0, 30, 10), (50, 50, 60, 60)


def test_a_case_worked_out_by_hand():
    # The cats in order of score: wrong, correct, a repeat, correct. Precision is 1/2 at both of the three found.
    scores = score_boxes(
        [
            (
                [Box("cat", LEFT, 0.8), Box("cat", LEFT, 0.7), Box("cat", RIGHT, 0.6)],
                [Box("cat", LEFT), Box("cat", RIGHT)],
            ),
            ([Box("cat", NOWHERE, 0.9), Box("dog", (0, 0, 10, 5), 0.5)], [Box("cat", LEFT), Box("dog", LEFT)]),
            ([Box("bird", LEFT)], []),
        ]
    )
    assert astuple(scores.by_tag["cat"]) == pytest.approx((50, 100 / 3, 50, 200 / 3, 400 / 7, 3, 4))
    assert astuple(scores.by_tag["dog"]) == (100, 100, 100, 100, 100, 1, 1)
    assert astuple(scores.overall) == pytest.approx((75, 200 / 3, 50, 75, 60, 4, 6))
    assert "bird" not in scores.by_tag


@pytest.mark.parametrize("flag", ["difficult", "crowd"])
def test_excused_objects_neither_count_nor_cost(flag):
    excused = Box("cat", RIGHT, **{flag: True})
    boxes = [Box("cat", RIGHT, 0.9), Box("cat", LEFT, 0.5)]
    scores = score_boxes([(boxes, [Box("cat", LEFT), excused]), ([], [excused])])
    assert astuple(scores.overall) == (100, 100, 100, 100, 100, 1, 1)


def test_equal_scores_do_not_depend_on_the_order_of_photos():
    photos = [([Box("cat", rect, 0.5)], [Box("cat", LEFT)]) for rect in (LEFT, NOWHERE)]
    assert score_boxes(photos).overall.ap50 == score_boxes(photos[::-1]).overall.ap50 == 25


@pytest.mark.parametrize("photos", [[], [([], [Box("cat", LEFT)])]])
def test_nothing_scores_zero(photos):
    assert astuple(score_boxes(photos).overall)[:5] == (0, 0, 0, 0, 0)
