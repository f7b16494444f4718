import csv
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from wsolstudio_resources.sample import draw_sample
from wsolstudio_resources.sample.objects import KINDS
from wsolstudio_resources.sample.staging import place_objects


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return draw_sample(tmp_path_factory.mktemp("sample"), photos=8)


def contents(sample):
    return [path.read_bytes() for path in sorted(sample.photos.iterdir())]


def test_the_table_the_truth_and_the_photos_agree(sample):
    truth = COCO(sample.truth)
    table = {row["file"]: set(row["tags"].split(";")) for row in csv.DictReader(sample.tags.read_text().splitlines())}
    assert set(table) == {path.name for path in sample.photos.iterdir()}
    assert set.union(*table.values()) == set(KINDS)
    for number, entry in truth.imgs.items():
        assert {truth.cats[box["category_id"]]["name"] for box in truth.imgToAnns[number]} == table[entry["file_name"]]
        with Image.open(sample.photos / entry["file_name"]) as photo:
            assert photo.size == (entry["width"], entry["height"])


def test_the_seed_decides_the_photos(sample, tmp_path):
    assert contents(draw_sample(tmp_path / "same", photos=3)) == contents(sample)[:3]
    assert not set(contents(draw_sample(tmp_path / "other", photos=3, seed=1))) & set(contents(sample))


@settings(max_examples=12)
@given(st.sampled_from(list(KINDS)), st.integers())
def test_a_box_fits_the_painted_pixels(tag, seed):
    scene = Image.new("RGBA", (300, 240))
    (box,) = place_objects(scene, [tag], (0.3, 0.7), Random(seed))
    assert scene.getbbox() == pytest.approx(box.rect, abs=1)
