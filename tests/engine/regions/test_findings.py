from pathlib import Path

import pytest
import torch

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example
from wsolstudio.engine.cotraining.view import Outputs
from wsolstudio.engine.regions.findings import Judgement, detections, located
from wsolstudio.extensions.tensors import rect_masks

PICTURE, TAGS = Picture("key", Path("photo.jpg"), 200, 80), ["cat", "dog"]
# An object, its near-copy, its part, and another object.
RECTS = torch.tensor([[0, 0, 0.5, 1], [0, 0, 0.5, 0.875], [0, 0, 0.25, 0.25], [0.75, 0, 1, 1]])
SCORES = torch.tensor([[0.9, 0.01], [0.8, 0.02], [0.7, 0.03], [0.6, 0.2]])
FIRST, OTHER = (0, 0, 100, 80), (150, 0, 200, 80)


def find(tags=("cat",), decisions=(), further=1.0, presence=(0.95, 0.3), rounds=()):
    judgement = Judgement(RECTS, SCORES, SCORES, torch.tensor(presence), rounds)
    example = Example(PICTURE, None if tags is None else frozenset(tags), decisions)
    return located(judgement, rect_masks(RECTS, 8, 4), example, TAGS, further)


def test_a_tag_gets_its_best_proposal_in_pixels():
    finding = find()
    assert [(box.tag, box.rect) for box in finding.boxes] == [("cat", FIRST)]
    assert (finding.doubt, finding.reasons) == (pytest.approx(0.1), ())
    assert finding.evidence[0].heat[[0, 0, 7], [0, 2, 3]].tolist() == [255, 0, round(255 * 0.6 / 2.4)]


def test_a_further_object_is_never_a_copy_or_a_part():
    assert [box.rect for box in find(further=0.5).boxes] == [FIRST, OTHER]


def test_a_rejected_box_is_not_offered_again():
    rejected = [Box("cat", rect, state=BoxState.REJECTED) for rect in (FIRST, (0, 0, 50, 20), OTHER)]
    assert [box.rect for box in find(decisions=rejected[:2]).boxes] == [OTHER]
    nothing_left = find(decisions=rejected)
    assert (nothing_left.boxes, nothing_left.doubt) == ((), 1)


def test_a_weak_tag_is_doubted_until_a_person_boxes_it():
    assert find(["dog"], presence=(0, 1)).reasons == ("No proposal stands out as “dog”.",)
    assert find(["dog"], [Box("dog", OTHER, state=BoxState.DRAWN)], presence=(0, 1)).doubt == 0


def test_views_that_disagree_raise_the_doubt():
    finding = find(rounds=[[Outputs(SCORES, RECTS)] * 2 + [Outputs(SCORES.flip(0), RECTS)]])
    assert finding.evidence[0].views[0, :, :4].tolist() == [list(FIRST), list(FIRST), list(OTHER)]
    assert finding.doubt == pytest.approx(1 - 0.9 / 3)
    assert finding.reasons == ("The views disagree on where “cat” is.",)


def test_an_untagged_photo_gets_the_tags_that_it_seems_to_show():
    assert [box.tag for box in find(None).boxes] == ["cat"]


def test_wrong_and_missing_tags_are_suspected():
    assert find(["dog"], presence=(0.95, 0.02)).tag_faults == pytest.approx({"cat": 0.95, "dog": 0.98})


def test_detection_suppresses_near_copies_within_each_tag():
    boxes = detections(Judgement(RECTS, SCORES, SCORES, torch.ones(2)), PICTURE, TAGS).boxes
    assert [box.score for box in boxes] == pytest.approx([0.9, 0.7, 0.6, 0.2, 0.03, 0.02])
    assert [box.tag for box in boxes] == ["cat"] * 3 + ["dog"] * 3
