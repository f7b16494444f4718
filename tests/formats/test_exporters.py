"""Each format, as the readers that trainers use see it."""

import csv
import json
import re
from dataclasses import replace

import globox
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.export_support import CAT, FORMATS, HOSTILE_TAGS, contents, empty_on_disk, export_to, photo_on_disk
from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import Tag, tag_key, tidy_tag
from wsolstudio.formats.annotations import annotation_format, read_annotations
from wsolstudio.imaging.masks import encode_mask

YEAR = "VOCdevkit/VOC2012"
EDGES = (Box("dog", (0.0, 0.0, 96.0, 64.0), difficult=True), Box("dog", (95.7, 0.1, 95.9, 0.3), crowd=True))


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    return [
        photo_on_disk(folder, "a.jpg", [Box("cat", (10.2, 7.7, 50.4, 39.6))], split="train"),
        photo_on_disk(folder, "b.png", EDGES, split="train"),
        photo_on_disk(folder, "c.jpg", [CAT, EDGES[0]], split="val"),
        empty_on_disk(folder, "d.jpg", split="test"),
    ]


def test_voc_loads_in_torchvision(photos, tmp_path):
    from torchvision.datasets import VOCDetection

    export_to(tmp_path / "out", photos)
    loaded = list(VOCDetection(tmp_path / "out", image_set="trainval"))
    assert [(image.size, target["annotation"]["filename"]) for image, target in loaded] == [
        ((96, 64), name) for name in ("a.jpg", "b.jpg", "c.jpg")
    ]
    first, second = (target["annotation"] for _, target in loaded[:2])
    assert (first["folder"], first["size"]) == ("VOC2012", {"width": "96", "height": "64", "depth": "3"})
    corners = {"xmin": "11", "ymin": "9", "xmax": "50", "ymax": "40"}
    assert first["object"] == [
        {"name": "cat", "pose": "Unspecified", "truncated": "0", "difficult": "0", "bndbox": corners}
    ]
    assert [(item["difficult"], item["truncated"], *item["bndbox"].values()) for item in second["object"]] == [
        ("1", "1", "1", "1", "96", "64"),
        ("0", "1", "95", "1", "96", "2"),
    ]


def test_voc_lists_mark_present_absent_and_difficult(photos, tmp_path):
    export_to(tmp_path / "out", photos)
    lists = contents(tmp_path / "out" / YEAR / "ImageSets/Main")
    assert (lists["train.txt"], lists["val.txt"], lists["test.txt"]) == (b"a\nb\n", b"c\n", b"d\n")
    assert lists["dog_trainval.txt"] == b"a -1\nb  1\nc  0\n"
    assert lists["cat_test.txt"] == b"d -1\n"


def test_coco_scores_full_marks_against_itself(photos, tmp_path):
    export_to(tmp_path / "out", photos, format="coco")
    truth = COCO(str(tmp_path / "out/annotations/instances_train.json"))
    assert (truth.getImgIds(), truth.getAnnIds(), truth.getCatIds()) == ([1, 2], [1, 2, 3], [1, 2])
    assert [(item["bbox"], item["iscrowd"]) for item in truth.loadAnns([1, 3])] == [
        ([10.2, 7.7, 40.2, 31.9], 0),
        ([95.7, 0.1, 0.2, 0.2], 1),
    ]
    assert truth.dataset["info"]
    assert all((tmp_path / "out/images" / image["file_name"]).is_file() for image in truth.imgs.values())
    scorer = COCOeval(truth, truth.loadRes([{**item, "score": 1} for item in truth.anns.values()]), "bbox")
    scorer.evaluate(), scorer.accumulate(), scorer.summarize()
    assert scorer.stats[0] == pytest.approx(1)


def test_coco_masks_are_stretched_over_their_boxes_on_request(tmp_path):
    ring = np.ones((4, 4), bool)
    ring[1:3, 1:3] = False
    photo = photo_on_disk(tmp_path, "a.jpg", [replace(CAT, mask=encode_mask(ring))], split="train")
    export_to(tmp_path / "out", [photo], format="coco", masks="grabcut")
    truth = COCO(str(tmp_path / "out/annotations/instances_train.json"))
    mask = truth.annToMask(truth.anns[1])
    assert Image.fromarray(mask).getbbox() == CAT.rect
    assert not mask[24, 30]
    assert truth.anns[1]["area"] == mask.sum() == pytest.approx(0.75 * 40 * 32, rel=0.07)

    export_to(tmp_path / "out", [photo], format="coco")
    assert b"segmentation" not in contents(tmp_path / "out")["annotations/instances_train.json"]
    with pytest.raises(StudioError, match="YOLO has no place for masks"):
        export_to(tmp_path / "out", [photo], format="yolo", masks="sam")


def test_yolo_loads_in_globox(photos, tmp_path):
    out = tmp_path / "out"
    export_to(out, photos, format="yolo")
    assert yaml.safe_load((out / "data.yaml").read_text()) == {
        **{split: f"images/{split}" for split in ("train", "val", "test")},
        "nc": 2,
        "names": {0: "cat", 1: "dog"},
    }
    loaded = globox.AnnotationSet.from_yolo_v5(out / "labels/train", image_folder=out / "images/train")
    for photo in photos[:2]:
        boxes = loaded[f"{photo.picture.path.stem}.jpg"].boxes
        assert [box.label for box in boxes] == [{"cat": "0", "dog": "1"}[box.tag] for box in photo.boxes]
        assert np.allclose([box.ltrb for box in boxes], [box.rect for box in photo.boxes], atol=1e-3)
    assert (out / "labels/test/d.txt").read_bytes() == b""


def test_class_numbers_stay_when_a_tag_is_added_or_has_no_box(photos, tmp_path):
    export_to(tmp_path / "out", photos, tags=[Tag("zebra"), Tag("dog"), Tag("cat")], format="yolo")
    before = contents(tmp_path / "out/labels")
    export_to(tmp_path / "out", photos, tags=[Tag("zebra"), Tag("dog"), Tag("cat"), Tag("ant")], format="yolo")
    assert contents(tmp_path / "out/labels") == before
    assert before["train/a.txt"].startswith(b"2 ")


@pytest.mark.parametrize("format_", FORMATS)
def test_hostile_tags_stay_text(tmp_path, format_):
    out = tmp_path / "place" / "out"
    photo = photo_on_disk(tmp_path / "photos", "=cmd.jpg", [replace(CAT, tag=tag) for tag in HOSTILE_TAGS], split="val")
    export_to(out, [photo], format=format_)
    files = contents(out)
    if format_ == "voc":
        tags = etree.fromstring(files[f"{YEAR}/Annotations/cmd.xml"].decode()).xpath("object/name/text()")
        assert len(contents(out / YEAR / "ImageSets/Main")) == 3 * (len(HOSTILE_TAGS) + 1)
    elif format_ == "coco":
        tags = [category["name"] for category in COCO(str(out / "annotations/instances_val.json")).cats.values()]
    else:
        tags = yaml.safe_load(files["data.yaml"])["names"].values()
    assert tuple(tags) == HOSTILE_TAGS == read_annotations(out).photos[0].tags
    assert list(out.parent.iterdir()) == [out]
    for part in {part for name in files for part in name.split("/")}:
        assert not re.search(r'[<>:"\\|?*]|^\.|^con\.', part, re.IGNORECASE)
    rows = list(csv.DictReader(files["manifest.csv"].decode("utf-8-sig").splitlines()))
    assert [row["tag"] for row in rows] == [tag.replace("=", "'=") for tag in HOSTILE_TAGS]
    assert rows[0]["source"] == "'=cmd.jpg"


def test_tag_lists_alone_give_hostile_tags_back(tmp_path):
    tags = tuple(tag for tag in HOSTILE_TAGS if len(tag) < 100)
    export_to(tmp_path / "out", [photo_on_disk(tmp_path, "a.jpg", [replace(CAT, tag=tag) for tag in tags])])
    (tmp_path / "out" / YEAR / "Annotations/a.xml").unlink()
    assert set(read_annotations(tmp_path / "out").photos[0].tags) == set(tags)


def test_control_characters_leave_the_xml_well_formed(tmp_path):
    export_to(tmp_path / "out", [photo_on_disk(tmp_path, "a.jpg", [replace(CAT, tag="a\x00\x1bb")])])
    assert etree.parse(tmp_path / "out" / YEAR / "Annotations/a.xml").findtext("object/name") == "a\ufffd\ufffdb"


@st.composite
def collections(draw):
    words = st.text(st.characters(categories="LNPS", include_characters=" "), min_size=1, max_size=8)
    names = (words.map(tidy_tag).filter(bool)) | st.sampled_from(HOSTILE_TAGS)
    tags = draw(st.lists(names, min_size=1, max_size=3, unique_by=tag_key))

    def box(width, height):
        x0, y0 = draw(st.floats(0, width - 2)), draw(st.floats(0, height - 2))
        rect = x0, y0, draw(st.floats(x0 + 2, width)), draw(st.floats(y0 + 2, height))
        return Box(draw(st.sampled_from(tags)), rect, difficult=draw(st.booleans()), crowd=draw(st.booleans()))

    sizes = draw(st.lists(st.tuples(st.integers(2, 200), st.integers(2, 200)), min_size=1, max_size=3))
    return [(size, [box(*size) for _ in range(draw(st.integers(number == 0, 3)))]) for number, size in enumerate(sizes)]


@pytest.mark.parametrize(("format_", "rounding"), [("voc", 1.0), ("coco", 0.0051), ("yolo", 0.001)])
@given(collection=collections())
def test_export_then_read_gives_the_same_boxes(tmp_path_factory, format_, rounding, collection):
    folder = tmp_path_factory.mktemp("round")
    photos = {}
    for number, (size, boxes) in enumerate(collection):
        name = f"猫 {number}/1.png"
        photos[name] = photo_on_disk(folder, name, boxes, size) if boxes else empty_on_disk(folder, name, size=size)
    export_to(folder / "out", list(photos.values()), format=format_, validation_share=0.5)

    assert annotation_format(folder / "out") == format_.upper()
    read = read_annotations(folder / "out")
    assert read.notes == ()
    assert sorted(entry.names[0] for entry in read.photos) == sorted(photos)
    for entry in read.photos:
        photo = photos[entry.names[0]]
        boxes = entry.boxes_on(photo.picture)
        assert [(b.tag, b.difficult, b.crowd) for b in boxes] == [(b.tag, b.difficult, b.crowd) for b in photo.boxes]
        assert np.allclose([box.rect for box in boxes], [box.rect for box in photo.boxes], rtol=0, atol=rounding)


@pytest.mark.parametrize("format_", FORMATS)
def test_splits_come_back(photos, tmp_path, format_):
    export_to(tmp_path / "out", photos, format=format_)
    sides = {entry.names[0]: entry.split for entry in read_annotations(tmp_path / "out").photos}
    assert sides == {photo.name: photo.split for photo in photos}
    assert json.loads((tmp_path / "out/manifest.json").read_text())["splits"] == {"train": 2, "val": 1, "test": 1}
