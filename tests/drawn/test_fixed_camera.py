import csv
from collections import Counter

from pycocotools.coco import COCO

from tests.drawn.fixed_camera import REGULARS, draw_fixed_camera


def test_the_camera_predicts_the_tag_and_some_tagged_objects_are_gone(tmp_path):
    sample = draw_fixed_camera(tmp_path, photos=33)
    truth = COCO(sample.truth)
    tags = [row["tags"] for row in csv.DictReader(sample.tags.read_text().splitlines())]
    frames = Counter(
        ("empty" if tag == "empty" else "regular" if tag == REGULARS[index % 3] else "stray", len(boxes))
        for index, tag in enumerate(tags)
        for boxes in [truth.imgToAnns[index + 1]]
    )
    assert frames == {("empty", 0): 12, ("regular", 1): 15, ("regular", 0): 3, ("stray", 1): 3}
