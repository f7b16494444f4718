"""Both papers' methods, with the real models, on a few drawn photos."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from tests.engine.known_boxes import known_boxes
from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.core.metrics import score_boxes
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Example, Settings
from wsolstudio.engine import chain
from wsolstudio.engine.heads_file import load_heads
from wsolstudio.engine.regions.sample import as_shares
from wsolstudio.extensions.tensors import rect_masks
from wsolstudio.imaging.identity import identify
from wsolstudio_resources.sample import draw_sample

both = pytest.mark.parametrize("method", ["attention", "ml-locnet"])


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return known_boxes(draw_sample(tmp_path_factory.mktemp("sample"), photos=20))


@pytest.fixture
def examples(known):
    return [Example(picture, frozenset(box.tag for box in boxes)) for picture, boxes in known.items()]


@pytest.fixture
def localize(tmp_path):
    def run(examples, method, quality="fast", **links):
        settings = Settings(method, quality, "cpu", **links)
        findings = list(chain.localize(examples, settings, tmp_path / "heads", "test", Monitor()).findings)
        for finding in findings:
            assert 0 <= finding.doubt <= 1
            assert all(0 <= box.score <= 1 and np.isfinite(box.rect).all() for box in finding.boxes)
            assert all(np.isfinite(one.views).all() and np.isfinite(one.proposals).all() for one in finding.evidence)
        return findings

    return run


def figures(findings, known):
    return score_boxes(zip((finding.boxes for finding in findings), known, strict=True)).overall


@pytest.mark.parametrize(("method", "rounds", "corloc"), [("attention", 0, 50), ("ml-locnet", 3, 70)])
def test_tags_become_boxes_and_the_saved_heads_detect(method, rounds, corloc, examples, known, localize, tmp_path):
    findings = localize(examples, method, "balanced")
    assert figures(findings, known.values()).corloc >= corloc
    assert {evidence.views.shape for finding in findings for evidence in finding.evidence} == {(rounds, 3, 5)}

    detected = chain.detect(list(known), tmp_path / "heads", "cpu", Monitor())
    assert figures(detected, known.values()).ap50 >= corloc * 2 / 3
    restored, example = load_heads(tmp_path / "heads", "cpu", Monitor()), examples[0]
    with torch.no_grad():
        assert restored.locate(example).boxes == findings[0].boxes
        named = [hottest_tag(restored, picture, box) == box.tag for picture in known for box in known[picture]]
    assert 100 * np.mean(named) >= corloc


def hottest_tag(method, picture, box):
    heat = method.tag_heat(picture)
    inside = rect_masks(as_shares([box.rect], picture), *heat.shape[1:])
    return method.tags[(heat * inside).sum((1, 2)).argmax()]


def test_the_best_quality_adds_scales_and_a_retrained_view(examples, localize, tmp_path):
    findings = localize(examples[:3], "ml-locnet", "best")
    restored = load_heads(tmp_path / "heads", "cpu", Monitor())
    assert all(reader.features_path(examples[0].picture).exists() for reader in restored.readers[1:])
    with torch.no_grad():
        assert restored.locate(examples[0]).boxes == findings[0].boxes
        restored.heads.retrained = None
        assert restored.locate(examples[0]).boxes != findings[0].boxes


@both
def test_a_single_tag_on_every_photo_still_finds_objects(method, examples, known, localize):
    findings = localize([replace(example, tags=frozenset({"thing"})) for example in examples], method, "balanced")
    things = [[replace(box, tag="thing") for box in boxes] for boxes in known.values()]
    assert figures(findings, things).corloc >= 60


@both
def test_a_tag_on_one_photo_gets_a_box(method, examples, localize):
    rare = replace(examples[0], tags=frozenset({"rare"}))
    findings = localize([rare, *examples[1:-1], replace(examples[-1], tags=frozenset())], method)
    assert {box.tag for box in findings[0].boxes} == {"rare"}
    assert findings[-1].boxes == ()


@both
def test_a_persons_boxes_teach_what_a_tag_means(method, known, localize):
    picture, boxes = next(item for item in known.items() if len({box.tag for box in item[1]}) == len(item[1]) == 2)
    for box in boxes:
        drawn = replace(box, tag="mine", state=BoxState.DRAWN)
        [finding] = localize([Example(picture, frozenset({"mine"}), (drawn,))], method, "balanced")
        assert iou(finding.boxes[0].rect, box.rect) >= 0.5


@both
def test_a_photo_without_proposals_is_doubted_and_alone_is_refused(method, examples, localize, tmp_path):
    Image.new("RGB", (300, 200), "grey").save(tmp_path / "blank.png")
    blank = replace(examples[0], picture=identify(tmp_path / "blank.png"))
    first, *others = localize([blank, *examples[:2]], method, proposals="edge-boxes")
    assert (first.boxes, first.doubt, first.reasons) == ((), 1, ("No proposal was found in this photo.",))
    assert all(finding.boxes for finding in others)
    assert [finding.boxes for finding in chain.detect([blank.picture], tmp_path / "heads", "cpu", Monitor())] == [()]
    with pytest.raises(StudioError, match="found nothing in any tagged photo"):
        localize([blank], method, proposals="edge-boxes")
