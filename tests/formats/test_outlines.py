"""Masks are read back as pycocotools reads them."""

import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks

from wsolstudio.formats.annotations import read_annotations
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.masks import decode_mask
from wsolstudio.imaging.pixels import read_pixels

CORNERS = [10, 5, 90, 9, 20, 45]
TRIANGLE = coco_masks.decode(coco_masks.frPyObjects([CORNERS], 50, 100))[..., 0]
SPECKLED = np.asfortranarray(TRIANGLE & (np.random.default_rng(0).random((50, 100)) < 0.9))
OUTLINES = {
    "polygon": ([CORNERS], TRIANGLE),
    "packed runs": ({"size": [50, 100], "counts": coco_masks.encode(SPECKLED)["counts"].decode()}, SPECKLED),
    "runs": (
        {"size": [50, 100], "counts": np.diff([-1, *np.flatnonzero(np.diff(SPECKLED.T.ravel())), 4999]).tolist()},
        SPECKLED,
    ),
}


def coco_box(folder, picture, segmentation):
    content = {
        "images": [{"id": 1, "file_name": "a.png", "width": 100, "height": 50}],
        "categories": [{"id": 1, "name": "sail"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 5, 80, 40], "segmentation": segmentation}],
    }
    (folder / "t.json").write_text(json.dumps(content))
    [box] = read_annotations(folder).photos[0].masked_boxes_on(picture)
    return box


def picture_of(folder, mask, turn=1):
    exif = Image.Exif()
    exif[0x112] = turn
    Image.fromarray(mask * 255).save(folder / "a.png", exif=exif)
    return identify(folder / "a.png")


def assert_covers_the_object(box, picture):
    x0, y0, x1, y1 = map(round, box.rect)
    assert np.array_equal(decode_mask(box.mask), read_pixels(picture)[y0:y1, x0:x1, 0] > 0)


@pytest.mark.parametrize("turn", [1, 5, 6, 7, 8])
@pytest.mark.parametrize("form", OUTLINES)
def test_each_of_cocos_forms_covers_its_object(tmp_path, form, turn):
    segmentation, mask = OUTLINES[form]
    picture = picture_of(tmp_path, mask, turn)
    assert_covers_the_object(coco_box(tmp_path, picture, segmentation), picture)


def test_a_mask_of_a_smaller_copy_is_enlarged(tmp_path):
    picture = picture_of(tmp_path, SPECKLED.repeat(2, 0).repeat(2, 1))
    assert_covers_the_object(coco_box(tmp_path, picture, OUTLINES["packed runs"][0]), picture)


def test_a_yolo_polygon_is_a_mask(tmp_path):
    picture = picture_of(tmp_path, TRIANGLE)
    (tmp_path / "classes.txt").write_text("sail")
    (tmp_path / "a.txt").write_text("0 0.1 0.1 0.9 0.18 0.2 0.9")
    [box] = read_annotations(tmp_path).photos[0].masked_boxes_on(picture)
    assert decode_mask(box.mask).sum() == pytest.approx(TRIANGLE.sum(), rel=0.02)


@pytest.mark.parametrize(
    "segmentation",
    [[], None, [[10, 5, 90, 5, 90, 45, 10, 45]], [["a"] * 6], {"size": [50, 100], "counts": "oooo"}, {"counts": [-1]}],
)
def test_an_outline_that_tells_nothing_leaves_the_box_without_a_mask(tmp_path, segmentation):
    box = coco_box(tmp_path, picture_of(tmp_path, TRIANGLE), segmentation)
    assert (box.rect, box.mask) == ((10, 5, 90, 45), None)
