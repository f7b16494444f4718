"""Annotations as other tools and people save them."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.formats import voc
from wsolstudio.formats.annotations import annotation_format, read_annotations
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.pixels import read_pixels

PICTURE = Picture("key", Path("a.jpg"), 100, 50)
RECT = (10, 5, 50, 25)
XML = """<annotation><filename>a.jpg</filename><size><width>100</width><height>50</height></size>
<object><name>vélo</name><bndbox><xmin>11</xmin><ymin>6</ymin><xmax>50</xmax><ymax>25</ymax></bndbox></object>
</annotation>"""
COCO = """{"images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 50}],
"annotations": [{"image_id": 1, "category_id": 7, "bbox": [10, 5, 40, 20]}],
"categories": [{"id": 7, "name": "vélo"}]}"""
LABEL = "0 0.3 0.3 0.4 0.4\n"
YAML = "names: [vélo]\n"
PART = "<part><name>wheel</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>4</xmax><ymax>4</ymax></bndbox></part>"


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


SAME = {
    "voc": {"Annotations/a.xml": XML},
    "voc beside the photo": {"a.xml": XML, "settings.xml": "<settings/>", "._a.xml": b"\0\5\x16\7"},
    "voc with a mark of byte order": {"a.xml": XML.encode("utf-8-sig")},
    "voc in UTF-16": {"a.xml": ('<?xml version="1.0" encoding="UTF-16"?>' + XML).encode("utf-16")},
    "voc in Latin-1": {"a.xml": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + XML).encode("latin-1")},
    "voc from Notepad": {"a.XML": ('\r\n<?xml version="1.0"?>' + XML).replace("vélo", " vélo\r\n").encode("cp1252")},
    "voc with decimals": {"a.xml": XML.replace(">11<", ">11,0<").replace(">6<", "> 6.0 <")},
    "voc with parts": {"a.xml": XML.replace("<name>", PART + "<name>")},
    "voc of size zero": {"a.xml": XML.replace(">100<", ">0<")},
    "voc drawn backwards": {"a.xml": XML.replace("xmin", "@").replace("xmax", "xmin").replace("@", "xmax")},
    "voc renamed": {"a.xml": XML.replace("a.jpg", "C:\\old\\IMG_1.JPG")},
    "voc in capitals": {"a.xml": XML.replace("annotation", "Annotation").replace("bndbox", "BndBox")},
    "voc with its objects in a list": {
        "a.xml": XML.replace("<object>", "<o><object>").replace("</object>", "</object></o>")
    },
    "coco with a photo twice": {"t.json": COCO.replace('[{"id": 1', '[{"id": 2, "file_name": "a.jpg"}, {"id": 1')},
    "yolo of poses": {"data.yaml": YAML + "kpt_shape: [1, 2]", "labels/a.txt": LABEL.strip() + " 0.9 0.9"},
    "yolo with numbered names": {"classes.txt": '0: "vélo"\n1: "bus"', "a.txt": LABEL},
    "coco": {"truth.json": COCO, "other.json": "{}"},
    "coco beside other tasks": {"annotations/instances_x.json": COCO, "annotations/person_keypoints_x.json": COCO},
    "coco in UTF-16": {"t.json": COCO.encode("utf-16")},
    "coco with ids as text": {"t.json": COCO.replace('_id": 1', '_id": "1"').replace('_id": 7', '_id": 7.0')},
    "coco of a resized copy": {
        "t.json": COCO.replace("100", "200").replace("50", "100").replace("10, 5, 40, 20", "20, 10, 80, 40")
    },
    "coco polygon": {"t.json": COCO.replace('"bbox": [10, 5, 40, 20]', '"segmentation": [[10, 5, 50, 9, 20, 25]]')},
    "yolo": {"data.yaml": YAML, "labels/a.txt": LABEL, "README.txt": "Hello", "train.txt": "images/a.jpg"},
    "yolo from labelImg": {"classes.txt": "vélo\r\n\r\n".encode("utf-8-sig"), "a.txt": LABEL.replace("\n", "\r\n\r\n")},
    "yolo from darknet": {"obj.names": "vélo", "train.txt": "data/a.jpg", "obj_train_data/a.txt": LABEL},
    "yolo with a map": {"set.yml": "names:\n  3: vélo", "labels/a.txt": "3\t0,3\t0,3\t0,4\t0,4\t0,9"},
    "yolo polygon": {"data.yaml": YAML, "labels/a.txt": "0 0.1 0.1 0.5 0.2 0.2 0.5"},
    "yolo in UTF-16": {"data.yaml": YAML.encode("utf-16"), "a.txt": LABEL.encode("utf-16")},
}


@pytest.mark.parametrize("case", SAME)
def test_each_way_of_saving_gives_the_same_box(tmp_path, case):
    annotations = read_annotations(saved(tmp_path, SAME[case]))
    assert annotations.format == annotation_format(tmp_path) == case.split()[0].upper()
    assert annotations.notes == ()
    (photo,) = annotations.photos
    (box,) = photo.boxes_on(PICTURE)
    assert (Path(photo.names[0]).stem, photo.tags, box.tag, box.state) == ("a", ("vélo",), "vélo", BoxState.DRAWN)
    assert box.rect == pytest.approx(RECT)


LAUGHS = '<!DOCTYPE annotation [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + XML.replace("vélo", "&b;")
BAD = [
    ({"a.jpg": "", "notes.txt": "1 2"}, "There are no annotations"),
    ({"a.xml": XML[:-20]}, "a.xml: it is not well-formed"),
    ({"a.xml": LAUGHS}, "entities"),
    ({"a.xml": XML.replace(">11<", ">nan<")}, "xmin of 'vélo' is 'nan'"),
    ({"a.xml": XML.replace("<ymax>25</ymax>", "")}, "ymax of 'vélo' is missing"),
    ({"a.xml": XML.replace("vélo", " ")}, "no name"),
    ({"a.xml": XML.replace(">50</x", ">0.5</x").replace(">25<", ">0.5<")}, "fractions"),
    ({"Annotations/a.xml": "<annotations/>", "Annotations/b.xml": XML[:30]}, "holds <annotations>"),
    ({"t.json": COCO[:-3]}, "not valid JSON"),
    ({"t.json": '[{"image_id": 1, "category_id": 1}]'}, 'no list of "images"'),
    ({"t.json": '{"categories": ' + "[" * 100_000}, "not valid JSON"),
    ({"t.json": COCO.replace('_id": 7', '_id": 8')}, "category_id 8"),
    ({"t.json": COCO.replace("40, 20", "40")}, "not four numbers"),
    ({"t.json": COCO.replace("10, 5, 40, 20", "0.1, 0.1, 0.4, 0.4")}, "fractions"),
    ({"t.json": COCO.replace('"vélo"}', '"vélo"}, {"id": 7, "name": "bus"}')}, "have the id 7"),
    (
        {
            "t.json": COCO.replace(
                "10, 5, 40, 20]}", ', {"image_id": 1, "category_id": 7, "bbox": ['.join(["50, 5, 90, 20]}"] * 3)
            )
        },
        "two corners",
    ),
    ({"classes.txt": "Classes\nvélo", "a.txt": LABEL}, "line 1 is empty, a title"),
    ({"x/y/labels/a.txt": LABEL}, "nothing names them"),
    ({"data.yaml": "names: [a", "labels/a.txt": LABEL}, "Cannot read the classes"),
    ({"data.yaml": "names: a b", "labels/a.txt": LABEL}, "neither a list"),
    ({"data.yaml": YAML, "labels/a.txt": "1" + LABEL[1:]}, "line 1 has class 1"),
    ({"data.yaml": YAML, "labels/a.txt": LABEL + "0 30 15 40 20"}, "line 2 has values above 1"),
    ({"data.yaml": YAML, "labels/a.txt": "0 0.3 0.3"}, "neither a box nor a polygon"),
]


@pytest.mark.parametrize(("files", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_annotations_name_the_cause(tmp_path, files, message):
    with pytest.raises(StudioError, match=message):
        read_annotations(saved(tmp_path, files))


def test_a_missing_path(tmp_path):
    assert annotation_format(tmp_path / "nothing") is None
    with pytest.raises(StudioError, match="nothing: No such file"):
        read_annotations(tmp_path / "nothing")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (saved(tmp_path, {"a.xml": XML}) / "a.xml").open("ab") as file:
        file.truncate(voc.MAX_FILE_BYTES + 1)
    with pytest.raises(StudioError, match="limit is 32 MB"):
        read_annotations(tmp_path)


def test_one_bad_file_is_named_and_the_rest_are_read(tmp_path):
    saved(tmp_path, {"Annotations/a.xml": XML, "Annotations/b.xml": ""})
    (tmp_path / "Annotations/loop").symlink_to(tmp_path)
    annotations = read_annotations(tmp_path)
    assert [photo.names for photo in annotations.photos] == [("JPEGImages/a.jpg",)]
    assert ["b.xml" in note for note in annotations.notes] == [True]


def test_voc_lists_give_tags_and_splits(tmp_path):
    lists = {
        "train_train.txt": "a -1\nb  1\n",
        "traffic_light_trainval.txt": "b 0\nmy c 1\nd -1\n",
        "val.txt": "my c\n",
    }
    saved(tmp_path, {"Annotations/a.xml": XML} | {f"ImageSets/Main/{name}": text for name, text in lists.items()})
    for path in (tmp_path, tmp_path / "Annotations"):
        photos = read_annotations(path).photos
        assert {Path(photo.names[0]).stem: (set(photo.tags), photo.boxed, photo.split) for photo in photos} == {
            "a": ({"vélo"}, True, "train"),
            "b": ({"train", "traffic_light"}, False, "train"),
            "my c": ({"traffic_light"}, False, "val"),
        }


def test_a_file_for_each_split_may_repeat_a_name(tmp_path):
    saved(tmp_path, {f"{split}/_annotations.coco.json": COCO for split in ("train", "valid")})
    photos = read_annotations(tmp_path).photos
    assert [(photo.names[0], photo.split) for photo in photos] == [("train/a.jpg", "train"), ("valid/a.jpg", "val")]
    assert read_annotations(saved(tmp_path, {"test.json": COCO}) / "test.json").photos[0].split is None


def test_coco_labels_without_boxes_are_tags_only(tmp_path):
    (photo,) = read_annotations(saved(tmp_path, {"t.json": COCO.replace(', "bbox": [10, 5, 40, 20]', "")})).photos
    assert (photo.tags, photo.boxed) == (("vélo",), False)


@pytest.mark.parametrize("path", [".", "data.yaml", "labels", "labels/train", "labels/train/a.txt"])
def test_yolo_from_any_of_its_paths(tmp_path, path):
    saved(tmp_path, {"data.yaml": "names: [no, 1.10]", "labels/train/a.txt": LABEL})
    annotations = read_annotations(tmp_path / path)
    assert (annotations.classes, annotations.photos[0].tags) == (("no", "1.10"), ("no",))


def test_each_folders_own_class_list_counts(tmp_path):
    saved(tmp_path, {"x/classes.txt": "cat\ndog", "x/a.txt": LABEL, "y/classes.txt": "dog\ncat", "y/a.txt": LABEL})
    assert [photo.tags for photo in read_annotations(tmp_path).photos] == [("cat",), ("dog",)]


@pytest.mark.parametrize(("labels", "tags"), [(LABEL, ("vélo",)), ("", ())])
def test_the_labels_of_a_photo_named_labels_are_no_list_of_classes(tmp_path, labels, tags):
    saved(tmp_path, {"data.yaml": YAML, "labels/train/a.txt": LABEL, "labels/train/labels.txt": labels})
    assert [photo.tags for photo in read_annotations(tmp_path).photos] == [("vélo",), tags]


def test_another_data_sets_names_are_not_borrowed(tmp_path):
    saved(
        tmp_path, {"data.yaml": YAML, "x/labels/a.txt": LABEL, "y/data.yaml": "names: [dog]", "y/labels/a.txt": LABEL}
    )
    assert [photo.tags for photo in read_annotations(tmp_path).photos] == [("vélo",), ("dog",)]
    with pytest.raises(StudioError, match="nothing names them"):
        read_annotations(tmp_path / "x")


@pytest.mark.parametrize("turn", [5, 6, 7, 8])
def test_boxes_from_a_tool_that_ignored_the_orientation_land_on_the_object(tmp_path, turn):
    image, exif = Image.new("L", (100, 50)), Image.Exif()
    image.paste(255, RECT)
    exif[0x112] = turn
    image.save(tmp_path / "a.png", exif=exif)
    picture = identify(tmp_path / "a.png")
    (box,) = read_annotations(saved(tmp_path, {"a.xml": XML})).photos[0].boxes_on(picture)
    assert box.rect == Image.fromarray(read_pixels(picture)).getbbox()


@pytest.mark.parametrize(
    ("size", "xml", "message"),
    [
        ((50, 100), XML, "drawn on a picture of 100 x 50"),
        ((8, 4), XML.replace("size", "none"), "outside a.png"),
    ],
)
def test_boxes_of_another_picture_are_refused(tmp_path, size, xml, message):
    Image.new("L", size).save(tmp_path / "a.png")
    with pytest.raises(StudioError, match=message):
        read_annotations(saved(tmp_path, {"a.xml": xml})).photos[0].boxes_on(identify(tmp_path / "a.png"))


def read_or_refuse(folder):
    """Whatever is read lies inside the picture."""
    with suppress(StudioError):
        for photo in read_annotations(folder).photos:
            for x0, y0, x1, y1 in (box.rect for box in photo.boxes_on(PICTURE)):
                assert 0 <= x0 < x1 <= PICTURE.width
                assert 0 <= y0 < y1 <= PICTURE.height


@settings(max_examples=200)
@given(case=st.sampled_from(list(SAME)), seed=st.integers(0, 2**32))
def test_damaged_bytes_give_boxes_or_a_message(tmp_path_factory, case, seed):
    folder, random = saved(tmp_path_factory.mktemp("damaged"), SAME[case]), np.random.default_rng(seed)
    path = folder / random.choice(list(SAME[case]))
    content = bytearray(path.read_bytes())
    for at in random.integers(0, len(content), random.integers(1, 4)):
        content[at : at + random.integers(3)] = random.choice([b"", b"-", b"e999", b"\xff", b"[", b"<", b"*", b"\n"])
    path.write_bytes(content)
    read_or_refuse(folder)


@settings(max_examples=80)
@given(
    place=st.sampled_from(
        [(name, key) for name, (record,) in json.loads(COCO).items() for key in (*record, "segmentation")]
    ),
    value=st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=3), st.lists, max_leaves=5),
)
def test_any_value_in_coco_gives_boxes_or_a_message(tmp_path_factory, place, value):
    content = json.loads(COCO)
    content[place[0]][0][place[1]] = value
    read_or_refuse(saved(tmp_path_factory.mktemp("odd"), {"t.json": json.dumps(content)}))
