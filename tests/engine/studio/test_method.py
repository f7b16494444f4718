"""The default method, with the real models, on drawn photos."""

import json
from dataclasses import replace
from itertools import combinations, groupby
from uuid import uuid4

import pytest
import torch.nn.functional as F
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load, save_file

from tests.drawn.fixed_camera import draw_fixed_camera
from tests.engine.known_boxes import known_boxes, tagged_examples
from wsolstudio.core.box import BoxState
from wsolstudio.core.geometry import areas, iou
from wsolstudio.core.metrics import score_boxes
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Example, Settings
from wsolstudio.engine import chain
from wsolstudio.engine.estimates import estimate
from wsolstudio.engine.heads_file import load_heads
from wsolstudio.engine.reader import Links
from wsolstudio.engine.studio import crowds
from wsolstudio.engine.studio.method import Studio
from wsolstudio.engine.workshop import Workshop
from wsolstudio.imaging.identity import identify
from wsolstudio_resources.sample import draw_sample

FAST, BEST = Settings(quality="fast"), Settings(quality="best")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return draw_sample(tmp_path_factory.mktemp("sample"), photos=20)


@pytest.fixture(scope="module")
def known(sample):
    return known_boxes(sample)


@pytest.fixture(scope="module")
def examples(sample):
    return tagged_examples(sample)


@pytest.fixture
def localize(tmp_path):
    def run(examples, settings=FAST, project="test", monitor=None):
        outcome = chain.localize(examples, settings, tmp_path / "heads", project, monitor or Monitor())
        return {finding.key: finding for finding in outcome.findings}

    return run


@pytest.fixture
def detected(examples, tmp_path):
    return lambda: [one.boxes for one in chain.detect([examples[0].picture], tmp_path / "heads", "cpu", Monitor())]


def figures(findings, known):
    return score_boxes((findings[one.key].boxes, boxes) for one, boxes in known.items() if one.key in findings).overall


@pytest.fixture
def models_run(monkeypatch):
    names, run_model = [], Workshop.run_model
    monkeypatch.setattr(Workshop, "run_model", lambda *args: names.append(args[1].__name__) or run_model(*args))
    return names


def test_twenty_photos_are_enough_to_box_every_object(localize, examples, known, tmp_path, models_run):
    findings = localize(examples, Settings())
    assert figures(findings, known).corloc >= 90
    assert figures(findings, known).f1 >= 85
    assert any(
        len(list(same)) > 1 for one in findings.values() for _, same in groupby(sorted(b.tag for b in one.boxes))
    )
    for example in examples:
        evidence = findings[example.picture.key].evidence
        assert {seen.tag for seen in evidence} == example.tags
        assert all(
            seen.views.shape == (3, 3, 5) and len(seen.proposals) and seen.heat.max() == 255 for seen in evidence
        )

    models_run.clear()
    again = localize(examples, Settings())
    assert not models_run
    assert all(again[key].boxes == finding.boxes for key, finding in findings.items())

    some = list(known)[:3]
    detected = {finding.key: finding for finding in chain.detect(some, tmp_path / "heads", "cpu", Monitor())}
    assert figures(detected, known).ap50 >= 75
    for finding in detected.values():
        sure = [box for box in finding.boxes if box.score > 0.5]
        assert all(iou(one.rect, other.rect) < 0.5 for one, other in combinations(sure, 2) if one.tag == other.tag)


def test_heads_as_the_first_release_saved_them_still_detect(localize, detected, examples, tmp_path, monkeypatch):
    monkeypatch.setattr(crowds, "FOR_THE_WHOLE", ())
    localize(examples)
    expected = detected()
    with safe_open(tmp_path / "heads", "pt") as file:
        about, tensors = file.metadata(), {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    del tensors["taste/waived"]
    tensors["taste/cue_weights"] = F.pad(tensors["taste/cue_weights"], (0, 1), value=0.4)
    save_file(tensors, tmp_path / "heads", about)
    assert detected() == expected


def test_best_adds_a_larger_backbone_to_what_balanced_cached(localize, examples, known, tmp_path, models_run):
    some = examples[:6]
    localize(some, Settings())
    cost = estimate([example.picture for example in some], BEST, "test")
    models_run.clear()
    assert figures(localize(some, BEST), known).corloc >= 75
    assert models_run.count("DinoV2Base") == cost.new_photos == len(some)
    assert "DinoV2Small" not in models_run
    larger = load_heads(tmp_path / "heads", "cpu", Monitor()).readers[1]
    assert cost.cache_bytes == pytest.approx(
        sum(larger.features_path(one.picture).stat().st_size for one in some), 0.15
    )


def test_best_heads_of_the_first_release_detect_with_its_backbone(localize, detected, examples, tmp_path, monkeypatch):
    with monkeypatch.context() as then:
        then.setitem(Studio.links_by_quality, "best", [Links("dinov2-b", "sam", patches=1024)])
        localize(examples[:2], BEST)
    expected = detected()
    with safe_open(tmp_path / "heads", "pt") as file:
        about = json.loads(file.metadata()["about"])
    del about["links"]
    save_file(load((tmp_path / "heads").read_bytes()), tmp_path / "heads", {"about": json.dumps(about)})
    assert detected() == expected


def test_masks_prompted_for_one_project_are_not_used_by_another(localize, examples, models_run):
    localize(examples[:2], Settings(), "first")
    models_run.clear()
    localize(examples[:2], Settings(), uuid4().hex)
    assert models_run == ["SamProposals"] * 2


def test_one_tag_with_no_negative_photos(localize, examples, known):
    fish = [replace(example, tags=frozenset({"fish"})) for example in examples if "fish" in example.tags]
    only_fish = {picture: [box for box in boxes if box.tag == "fish"] for picture, boxes in known.items()}
    assert figures(localize(fish), only_fish).corloc >= 75


def test_tags_that_always_come_together_are_doubted_in_words(localize, examples):
    twinned = [replace(one, tags=one.tags | {"fin"}) if "fish" in one.tags else one for one in examples]
    findings = localize(twinned)
    for example in twinned:
        finding = findings[example.picture.key]
        assert any("may be swapped" in reason for reason in finding.reasons) == ("fin" in example.tags)
        assert finding.doubt >= 0.75 or "fin" not in example.tags


def test_two_hundred_tags_each_on_one_photo(localize, examples):
    rare = [replace(one, tags=frozenset(f"{i}-{n}" for n in range(10))) for i, one in enumerate(examples)]
    findings = localize(rare)
    assert len(findings) == len(rare)
    assert all(0 <= box.score <= 1 and areas(box.rect) > 0 for one in findings.values() for box in one.boxes)
    assert all(0 <= finding.doubt <= 1 for finding in findings.values())


def test_an_untagged_photo_gets_boxes_of_suggested_tags(localize, examples):
    single = next(example for example in examples if len(example.tags) == 1)
    findings = localize([Example(one.picture, None) if one is single else one for one in examples])
    assert {box.tag for box in findings[single.picture.key].boxes} == single.tags


def test_a_rejected_box_is_not_suggested_again(localize, examples):
    first = examples[0]
    box = localize(examples)[first.picture.key].boxes[0]
    findings = localize([replace(first, decisions=(replace(box, state=BoxState.REJECTED),)), *examples[1:]])
    assert all(iou(box.rect, new.rect) <= 0.6 for new in findings[first.picture.key].boxes if new.tag == box.tag)


def test_a_few_boxes_teach_it_how_large_this_person_draws(localize, examples, known):
    def loose(box):
        x0, y0, x1, y1 = box.rect
        dx, dy = (x1 - x0) * 0.15, (y1 - y0) * 0.15
        return replace(box, rect=(x0 - dx, y0 - dy, x1 + dx, y1 + dy), state=BoxState.DRAWN)

    taught = [replace(one, decisions=tuple(map(loose, known[one.picture]))) for one in examples[:12]]
    before, after = localize(examples, Settings()), localize(taught + examples[12:], Settings())
    growth = [
        areas(new.rect)[0] / areas(old.rect)[0]
        for one in examples[12:]
        for old in before[one.picture.key].boxes
        for new in after[one.picture.key].boxes
        if old.tag == new.tag and iou(old.rect, new.rect) > 0.5
    ]
    assert sum(growth) / len(growth) > 1.3


def test_a_photo_that_cannot_be_read_is_named_and_skipped(localize, examples, tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "gone.png")
    gone = Example(identify(tmp_path / "gone.png"), frozenset({"fish"}))
    gone.picture.path.unlink()
    notes = []
    assert len(localize([*examples[:4], gone], monitor=Monitor(on_note=notes.append))) == 4
    assert len(notes) == 1
    assert "gone.png" in notes[0]


def test_a_fixed_camera_does_not_give_the_tag_away(localize, tmp_path):
    sample = draw_fixed_camera(tmp_path / "camera", photos=33)
    known, examples = known_boxes(sample), tagged_examples(sample)
    findings = localize(examples, Settings())
    assert figures(findings, known).corloc >= 90
    for example in (one for one in examples if not known[one.picture]):
        finding = findings[example.picture.key]
        assert not finding.boxes
        assert not example.tags or (finding.doubt == 1 and "not found" in finding.reasons[0])
        assert all(seen.heat.max() < 128 for seen in finding.evidence)


def test_accepting_one_of_two_objects_does_not_count_against_the_other(localize, examples):
    before = localize(examples, Settings())
    example, first, second = next(
        (one, *pair)
        for one in examples
        for pair in combinations(before[one.picture.key].boxes, 2)
        if pair[0].tag == pair[1].tag
    )
    accepted = replace(example, decisions=(replace(first, state=BoxState.ACCEPTED),))
    after = localize([accepted, *(one for one in examples if one != example)], Settings())[example.picture.key]
    assert max(box.score for box in after.boxes if iou(box.rect, second.rect) > 0.5) > second.score - 0.1
    assert after.doubt > 0 and any("may be more" in reason for reason in after.reasons)
