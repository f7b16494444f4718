import re
from dataclasses import replace

import pytest
import torch

from examples import train_detector
from tests.sample_support import small_sample
from wsolstudio import ImportOptions, Project


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The folder of the sample's true boxes as VOC, and what went into it."""
    folder = tmp_path_factory.mktemp("detector")
    with Project.creating(folder / "project") as project:
        project.import_photos(small_sample().photos, ImportOptions(boxes=small_sample().truth))
        return folder / "export", project.export(folder / "export").dataset


def test_torchvision_reads_the_boxes_that_were_exported(exported):
    export, dataset = exported
    photos = [photo for photo in dataset.photos if photo.split == "train"]
    for photo, (picture, boxes) in zip(photos, train_detector.read_split(export, "train"), strict=True):
        assert picture.shape == (3, photo.height, photo.width)
        assert [(box.tag, box.rect) for box in boxes] == [(box.tag, tuple(map(round, box.rect))) for box in photo.boxes]


def test_a_mirrored_pictures_box_stays_on_its_object():
    picture = torch.zeros(3, 10, 20)
    picture[:, 2:5, 1:7] = 1
    box = train_detector.Box("cat", (1.0, 2.0, 7.0, 5.0))
    torch.manual_seed(0)
    lefts = set()
    for _ in range(10):
        shown, target = train_detector.lesson(picture, [box, replace(box, crowd=True)], ["ant", "cat"], "cpu")
        [[x0, y0, x1, y1]] = target["boxes"].int().tolist()
        assert (shown[:, y0:y1, x0:x1].sum(), target["labels"].tolist()) == (picture.sum(), [2])
        lefts.add(x0)
    assert lefts == {1, 13}


def test_it_trains_on_an_export_and_saves_a_detector_that_loads(exported, tmp_path, capsys):
    export, dataset = exported
    train_detector.main([str(export), "--epochs", "2", "--side", "64", "--save", str(tmp_path / "detector.pt")])

    held_out = sum(photo.split == "val" for photo in dataset.photos)
    output = capsys.readouterr()
    assert re.fullmatch(rf"AP50 \d+\.\d on {held_out} held-out photos\n", output.out)
    first, second = map(float, re.findall(r"loss (\S+)", output.err))
    assert second < first
    saved = torch.load(tmp_path / "detector.pt", map_location="cpu")
    assert set(saved["tags"]) == {box.tag for photo in dataset.photos if photo.split == "train" for box in photo.boxes}
    train_detector.Detector(saved["tags"], saved["side"]).load_state_dict(saved["weights"])


def test_a_folder_that_is_no_voc_export_is_refused_with_the_remedy(tmp_path, capsys):
    with pytest.raises(SystemExit):
        train_detector.main([str(tmp_path)])
    assert "wsolstudio export PROJECT OUT" in capsys.readouterr().err
