"""Out of one project and into another."""

from dataclasses import replace

import numpy as np
import pytest

from tests.export_support import CAT, FORMATS, empty_on_disk, export_to, photo_on_disk
from wsolstudio import Project
from wsolstudio.core.tag import Tag
from wsolstudio.formats.annotations import annotation_format
from wsolstudio.imaging.masks import encode_mask
from wsolstudio.workflows.export_plan import ExportOptions
from wsolstudio.workflows.import_plan import ImportOptions


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    return [
        photo_on_disk(folder, "cat/1.jpg", [replace(CAT, difficult=True)], split="train"),
        photo_on_disk(folder, "dog/1.jpg", [replace(CAT, tag="dog", crowd=True)], split="val"),
        empty_on_disk(folder, "猫.jpg", split="test"),
    ]


def described(photos):
    return {
        photo.picture.key: (
            photo.split,
            photo.empty,
            [(box.tag, [round(value, 2) for value in box.rect], box.difficult, box.crowd) for box in photo.boxes],
        )
        for photo in photos
    }


@pytest.mark.parametrize("source", ["photos", "out"])
@pytest.mark.parametrize("format_", FORMATS)
def test_an_export_gives_its_boxes_back_to_the_originals_and_to_its_own_pictures(photos, tmp_path, format_, source):
    export_to(tmp_path / "out", photos, format=format_)
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(tmp_path / source, ImportOptions(boxes=tmp_path / "out"))
        assert described(project.photos) == described(photos)
        assert project.export(tmp_path / "again", ExportOptions(accepted_only=True)).photo_count == 3


def test_the_class_order_survives_an_import_and_a_new_tag(photos, tmp_path):
    export_to(tmp_path / "out", photos, tags=[Tag("dog"), Tag("cat")], format="yolo")
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(tmp_path / "out", ImportOptions(boxes=tmp_path / "out"))
        project.tags.create("ant")
        assert project.plan_export().dataset.tags == ("dog", "cat", "ant")


def test_an_export_among_the_photos_is_not_imported_with_them(photos, tmp_path):
    export_to(tmp_path / "photos/export", photos)
    assert annotation_format(tmp_path / "photos") is None
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(tmp_path / "photos")
        assert {photo.name: photo.tags for photo in project.photos} == {
            "cat/1.jpg": ("cat",),
            "dog/1.jpg": ("dog",),
            "猫.jpg": (),
        }


def test_masks_come_back_and_outlast_an_import_without_them(tmp_path):
    mask = encode_mask(np.tri(32, 40, dtype=bool))
    photos = [photo_on_disk(tmp_path / "photos", "a.jpg", [replace(CAT, mask=mask)])]
    export_to(tmp_path / "plain", photos, format="coco")
    export_to(tmp_path / "masked", photos, format="coco", masks="grabcut")
    with Project(tmp_path / "project", create=True) as project:
        for annotations, expected in (("plain", None), ("masked", mask), ("plain", mask)):
            project.import_photos(tmp_path / "photos", ImportOptions(boxes=tmp_path / annotations))
            assert [each.box.mask for each in project.boxes.find()] == [expected]


def test_the_split_that_came_with_boxes_outlasts_importing_again(photos, tmp_path):
    export_to(tmp_path / "out", photos)
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(tmp_path / "photos", ImportOptions(boxes=tmp_path / "out"))
        for _ in range(2):
            project.import_again()
            assert described(project.photos) == described(photos)
