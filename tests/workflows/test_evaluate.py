import json
import runpy
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.export_support import CAT, FORMATS, export_to, photo_in_name, photo_on_disk
from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.workflows.evaluate import evaluate


def guesses(truth):
    """Boxes near the known ones: some missing, some doubled, some of another tag, many with equal scores."""
    random, tags = np.random.default_rng(0), {category["id"]: category["name"] for category in truth["categories"]}
    boxes = defaultdict(list)
    for item in truth["annotations"]:
        x, y, width, height = item["bbox"]
        for _ in range(random.integers(3)):
            shifts = random.normal(0, 0.12, 4) * [width, height, width, height]
            rect = tuple(np.round(np.add([x, y, x + width, y + height], shifts), 2).tolist())
            tag = tags[item["category_id"] if random.random() < 0.9 else random.choice(list(tags))]
            boxes[item["image_id"]].append(Box(tag, rect, round(random.random(), 2)))
    return [
        photo_in_name(Path(), image["file_name"], boxes[image["id"]], size=(image["width"], image["height"]))
        for image in truth["images"]
    ]


@pytest.mark.parametrize("name", ["voc-test", "aquarium"])
def test_it_agrees_with_the_independent_scorer(shared, name):
    path, scorer = shared / "data" / name / "truth.json", runpy.run_path(str(shared / "tools/score.py"))
    photos = guesses(json.loads(path.read_text()))
    listed = [
        {"path": photo.name, "boxes": [{"tag": box.tag, "box": box.rect, "score": box.score} for box in photo.boxes]}
        for photo in photos
    ]
    theirs, ours = scorer["score"](listed, scorer["read_truth"](path)), evaluate(photos, path, Monitor()).as_json()
    for figure in ("corloc", "ap50", "f1"):
        assert 20 < ours[figure] == pytest.approx(theirs[figure], abs=0.056)


@pytest.fixture
def photos(tmp_path):
    dog = Box("dog", (50.0, 20.0, 90.0, 60.0), 0.7)
    return [photo_on_disk(tmp_path, name, [CAT, dog], split="train") for name in ("x/1.jpg", "y/1.jpg", "y/2.jpg")]


def test_cocos_figures_are_pycocotools_and_it_prints_nothing(photos, tmp_path, capfd):
    export_to(tmp_path / "truth", photos, format="coco")
    truth = COCO(str(tmp_path / "truth/annotations/instances_train.json"))
    photos = guesses(truth.dataset)
    found = [
        {"image_id": id_, "category_id": 1 + (box.tag == "dog"), "bbox": [x0, y0, x1 - x0, y1 - y0], "score": box.score}
        for id_, photo in enumerate(photos, 1)
        for box in photo.boxes
        for x0, y0, x1, y1 in [box.rect]
    ]
    scorer = COCOeval(truth, truth.loadRes(found), "bbox")
    scorer.evaluate(), scorer.accumulate(), scorer.summarize()
    capfd.readouterr()
    figures = evaluate(photos, tmp_path / "truth", Monitor()).coco
    assert capfd.readouterr() == ("", "")
    assert 0 < figures["ap"] < 100
    assert list(figures.values()) == pytest.approx([100 * value for value in scorer.stats if value >= 0])


@pytest.mark.parametrize("format_", FORMATS)
def test_truth_in_each_format_and_another_case_covers_some_photos(photos, tmp_path, format_):
    shouted = [
        replace(photo, object_tags=("CAT", "DOG"), boxes=tuple(replace(b, tag=b.tag.upper()) for b in photo.boxes))
        for photo in photos
    ]
    export_to(tmp_path / "truth", shouted[:2], format=format_)
    notes = []
    missed = replace(photos[1], boxes=photos[1].boxes[:1])
    result = evaluate([photos[0], missed, photos[2]], tmp_path / "truth", Monitor(on_note=notes.append)).as_json()
    assert (result["photos"], result["corloc"], result["ap50"], result["tags"]["dog"]["recall"]) == (2, 75, 75, 50)
    assert notes == ["Not scored, as truth does not cover them: 1 photo."]


def test_before_any_run_everything_is_zero(photos, tmp_path):
    export_to(tmp_path / "truth", photos)
    result = evaluate([replace(photo, boxes=()) for photo in photos], tmp_path / "truth", Monitor())
    assert result.overall.corloc == result.coco["ap"] == 0


def test_truth_of_other_photos_is_refused(photos, tmp_path):
    export_to(tmp_path / "truth", [photo_on_disk(tmp_path, "other.jpg")])
    with pytest.raises(StudioError, match=r"fits none.*other\.jpg"):
        evaluate(photos, tmp_path / "truth", Monitor())


@pytest.mark.parametrize(
    ("area", "scale", "size"), [(900, 1, "small"), (3600, 2, "small"), (0, 1, "medium"), (None, 1, "medium")]
)
def test_an_object_has_the_size_that_coco_states_and_not_that_of_its_box(tmp_path, area, scale, size):
    photo = photo_in_name(Path(), "a.jpg", [Box("cat", (0, 0, 50, 50))], size=(100, 100))
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 100 * scale, "height": 100 * scale}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 50 * scale, 50 * scale], "area": area}],
    }
    (tmp_path / "t.json").write_text(json.dumps(truth))
    figures = evaluate([photo], tmp_path / "t.json", Monitor()).coco
    assert {name: round(value) for name, value in figures.items() if name.startswith("ap_")} == {f"ap_{size}": 100}
