import json
import os
import shutil
import sys
from contextlib import closing

import pytest
from PIL import Image

from tests.photo_files import collection, save, save_clip, save_dng, with_iptc, with_xmp, xmp
from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import Cancelled, StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role
from wsolstudio.imaging.pixels import read_pixels
from wsolstudio.store import Store
from wsolstudio.workflows import survey
from wsolstudio.workflows.freshness import changed_photos
from wsolstudio.workflows.import_plan import ImportOptions, TagSource
from wsolstudio.workflows.importing import apply_plan, as_before, import_again, import_photos
from wsolstudio.workflows.scanning import replan, scan

RECT = (1.0, 2.0, 30.0, 40.0)


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "project", create=True)) as store:
        yield store


@pytest.fixture
def pets(tmp_path):
    return collection(tmp_path / "pets", "cat/a.jpg", "cat/b.jpg", "dog/c.jpg")


def tags_of(store):
    return {photo.name: sorted(photo.tags) for photo in store.photos}


def boxed(store):
    return [photo.name for photo in store.photos if photo.boxes and not photo.missing]


def draw_on(store, name):
    photo = store.photos.find(name)
    store.boxes.draw(photo.id, photo.tags[0], RECT)


def coco(path, *boxes, names=("a.jpg", "b.jpg")):
    images = [{"id": at, "file_name": name, "width": 96, "height": 64} for at, name in enumerate(names, 1)]
    annotations = [{"id": at, "image_id": 1, "bbox": [1, 2, 29, 38], **box} for at, box in enumerate(boxes, 1)]
    categories = [{"id": 1, "name": "zebra"}, {"id": 2, "name": "Cat"}]
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def test_the_report_says_what_came_in_and_what_did_not(store, pets):
    save(pets / "blank/d.jpg", 9)
    (pets / "cat/bad.jpg").touch()
    notes = []
    report = import_photos(store, pets, ImportOptions(roles={"dog": Role.IGNORED}), Monitor(on_note=notes.append))
    assert {tag.name: tag.role for tag in store.tags.all()} == {"blank": "empty", "cat": "object", "dog": "ignored"}
    assert report.lines()[:2] == ["Imported 4 photos with 3 tags.", "Tags come from folder names."]
    assert "'blank' has the role empty" in report.lines()[2]
    assert notes == ["Skipped cat/bad.jpg: the file is empty."]


def test_importing_again_finds_new_changed_and_missing(store, pets):
    import_photos(store, pets)
    draw_on(store, "cat/a.jpg")
    save(pets / "cat/a.jpg", 7)
    save(pets / "fox/d.jpg", 8)
    (pets / "cat/b.jpg").unlink()
    recorded = import_photos(store, pets).recorded
    assert (recorded.added, recorded.changed, recorded.missing) == (2, ("cat/a.jpg",), ("cat/b.jpg",))
    assert boxed(store) == []
    save(pets / "cat/a.jpg", 0)
    import_photos(store, pets)
    assert boxed(store) == ["cat/a.jpg"]


def test_a_photo_turned_in_place_with_its_time_put_back_has_changed(store, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_COARSEST_CLOCK_NS", 10**7)
    exif = Image.Exif()
    for orientation in (1, 3):
        exif[274] = orientation
        os.utime(save(tmp_path / "pets/cat/a.jpg", exif=exif), (1000, 1000))
        assert len(changed_photos(store, store.photos.ids(), Monitor())) == (orientation == 3)
        report = import_photos(store, tmp_path / "pets")
    assert report.recorded.changed == ("cat/a.jpg",)


def test_untouched_files_are_not_read_whole_again(store, pets, monkeypatch):
    monkeypatch.setattr(survey, "_COARSEST_CLOCK_NS", 0)
    import_photos(store, pets)
    monkeypatch.setattr(survey, "identify_opened", lambda *_: pytest.fail("read again"))
    assert import_photos(store, pets).recorded.known == 3


def test_new_keywords_keep_boxes(store, tmp_path):
    path = save(tmp_path / "trip/a.jpg")
    plain = path.read_bytes()
    path.write_bytes(with_xmp(plain, xmp(subject=["cat", "typo"])))
    import_photos(store, path.parent)
    draw_on(store, "a.jpg")
    path.write_bytes(with_xmp(plain, xmp(subject=["cat", "dog"])))
    import_photos(store, path.parent)
    assert (tags_of(store), boxed(store)) == ({"a.jpg": ["cat", "dog"]}, ["a.jpg"])


def test_a_persons_tag_edits_stay(store, pets):
    save(pets / "fox/d.jpg", 8)
    import_photos(store, pets)
    store.tags.rename("cat", "feline")
    store.tags.delete("dog")
    store.tags.merge(["fox"], "feline")
    save(pets / "cat/new.jpg", 9)
    import_photos(store, pets)
    assert store.tags.names() == ["feline"]
    assert [name for name, tags in tags_of(store).items() if not tags] == ["dog/c.jpg"]


def test_a_moved_folder_is_found_with_its_boxes_and_its_table(store, pets):
    (pets / "t.csv").write_text("a.jpg,lion\nb.jpg,lynx\n")
    import_photos(store, pets, ImportOptions(tags=pets / "t.csv"))
    draw_on(store, "cat/a.jpg")
    moved = pets.rename(pets.with_name("moved"))
    (moved / "cat").rename(moved / "cats")
    recorded = import_photos(store, moved).recorded
    assert (recorded.added, recorded.missing, boxed(store)) == (0, (), ["cats/a.jpg"])
    assert tags_of(store) == {"cats/a.jpg": ["lion"], "cats/b.jpg": ["lynx"], "dog/c.jpg": []}
    assert all(photo.picture.path.exists() for photo in store.photos)


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing(store, pets, mount_point_stays):
    import_photos(store, pets)
    draw_on(store, "cat/a.jpg")
    before = list(store.photos)
    shutil.rmtree(pets)
    if mount_point_stays:
        pets.mkdir()
    with pytest.raises(StudioError):
        import_photos(store, pets)
    notes = []
    assert import_again(store, Monitor(on_note=notes.append)) == []
    assert list(store.photos) == before and "pets" in notes[0]


@pytest.mark.parametrize("table_stays", [True, False])
def test_a_tables_tags_stay_until_another_source_is_chosen(store, pets, tmp_path, table_stays):
    (table := tmp_path / "t.csv").write_text("a.jpg,lion\nb.jpg,lynx\nc.jpg,wolf\n")
    import_photos(store, pets, ImportOptions(tags=table))
    before = tags_of(store)
    if not table_stays:
        table.unlink()
    preview = as_before(store, scan(pets))
    assert preview.tag_source is (TagSource.TABLE if table_stays else TagSource.NONE)
    assert apply_plan(store, scan(pets)).plan == preview == as_before(store, preview)
    import_again(store)
    assert tags_of(store) == before
    import_photos(store, pets, ImportOptions(tag_source=TagSource.FOLDERS))
    assert tags_of(store)["cat/a.jpg"] == ["cat"]


def test_a_second_table_leaves_other_photos_alone(store, pets, tmp_path):
    for name, text in (("1.csv", "a.jpg,lion\nb.jpg,lynx\n"), ("2.csv", "b.jpg,\nc.jpg,wolf\n")):
        (tmp_path / name).write_text(text)
        import_photos(store, pets, ImportOptions(tags=tmp_path / name))
    assert tags_of(store) == {"cat/a.jpg": ["lion"], "cat/b.jpg": [], "dog/c.jpg": ["wolf"]}


def test_given_boxes_are_a_persons(store, pets, tmp_path):
    boxes = coco(tmp_path / "boxes.json", {"category_id": 2, "difficult": 1}, {"category_id": 1, "iscrowd": 1})
    assert import_photos(store, pets, ImportOptions(boxes=boxes)).boxed == 1
    import_again(store)
    assert [
        (box.tag, box.rect, box.state, box.difficult, box.crowd) for box in store.photos.find("cat/a.jpg").boxes
    ] == [
        ("cat", RECT, BoxState.DRAWN, True, False),
        ("zebra", RECT, BoxState.DRAWN, False, True),
    ]
    assert tags_of(store) == {"cat/a.jpg": ["cat", "zebra"], "cat/b.jpg": ["cat"], "dog/c.jpg": ["dog"]}
    assert not store.photos.find("cat/b.jpg").empty


def test_annotations_as_tags_give_no_boxes_and_keep_their_order(store, pets, tmp_path):
    import_photos(store, pets, ImportOptions(tags=coco(tmp_path / "t.json", {"category_id": 2}, {"category_id": 1})))
    assert (store.tags.names(), boxed(store)) == (["zebra", "Cat"], [])


def test_an_annotated_photo_without_boxes_is_empty(store, tmp_path):
    folder = collection(tmp_path / "flat", "a.jpg", "b.jpg", "c.jpg")
    import_photos(store, folder, ImportOptions(boxes=coco(tmp_path / "boxes.json", {"category_id": 1})))
    assert [photo.empty for photo in store.photos] == [False, True, False]


def test_a_raw_keeps_its_boxes_when_a_jpeg_appears(store, tmp_path):
    folder = save_dng(tmp_path / "shoot/cat/a.dng").parents[1]
    import_photos(store, folder)
    draw_on(store, "cat/a.dng")
    save(folder / "cat/a.jpg")
    import_photos(store, folder)
    assert (len(store.photos), boxed(store)) == (1, ["cat/a.dng"])


def test_clips_keep_their_sampling(store, tmp_path):
    save_clip(tmp_path / "clips/fox/a.mp4", 30)
    import_photos(store, tmp_path / "clips", ImportOptions(frame_step=12))
    save_clip(tmp_path / "clips/owl/b.mp4", 13)
    import_again(store)
    assert [(photo.tags[0], photo.seconds) for photo in store.photos] == [
        *[("fox", seconds) for seconds in (0, 0.5, 1)],
        *[("owl", seconds) for seconds in (0, 0.5)],
    ]


def test_single_files_do_not_bring_in_their_folder(store, pets):
    save(pets / "cat/other.jpg", 9)
    for name in ("a.jpg", "b.jpg"):
        import_photos(store, pets / "cat" / name)
    import_again(store)
    assert list(tags_of(store)) == ["a.jpg", "b.jpg"] and not store.photos.ids(state=PhotoState.MISSING)


def test_a_cancelled_import_writes_nothing(store, pets):
    monitor = Monitor(lambda progress: progress.stage == "Saving" and monitor.cancel())
    with pytest.raises(Cancelled):
        import_photos(store, pets, monitor=monitor)
    assert (len(store.photos), store.tags.names(), store.imports.sources()) == (0, [], [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_in_an_older_encoding(store, tmp_path):
    folder = tmp_path / "old" / os.fsdecode("vélo".encode("cp1252"))
    save(folder / "a.jpg")
    save_clip(tmp_path / "b.mp4", 3).rename(folder / "b.mp4")
    import_photos(store, folder.parent)
    assert [(photo.tags, read_pixels(photo.picture).ndim) for photo in store.photos] == [(("vélo",), 3)] * 2


def test_tags_from_a_table_that_was_found_outlive_it(store, tmp_path):
    folder = collection(tmp_path / "trip", "day 1/a.jpg")
    (folder / "t.csv").write_text("a.jpg,lion\n")
    import_photos(store, folder)
    (folder / "t.csv").unlink()
    import_photos(store, folder)
    assert tags_of(store) == {"day 1/a.jpg": ["lion"]}


def test_renamed_files_in_a_moved_folder_keep_a_tables_tags(store, tmp_path):
    folder = collection(tmp_path / "trip", "day 1/a.jpg")
    (table := tmp_path / "t.csv").write_text("a.jpg,lion\n")
    import_photos(store, folder, ImportOptions(tags=table))
    (folder / "day 1/a.jpg").rename(folder / "day 1/z.jpg")
    import_photos(store, folder.rename(tmp_path / "moved"))
    assert tags_of(store) == {"day 1/z.jpg": ["lion"]}


def test_yolo_class_numbers_survive_an_unused_class(store, tmp_path):
    folder = collection(tmp_path / "set", "images/train/a.jpg")
    (folder / "labels/train").mkdir(parents=True)
    (folder / "labels/train/a.txt").write_text("2 0.5 0.5 0.5 0.5\n")
    (folder / "data.yaml").write_text("names: [zebra, other, ant]\n")
    import_photos(store, folder, ImportOptions(boxes=folder))
    assert store.tags.names(Role.OBJECT) == ["zebra", "other", "ant"]
    [photo] = store.photos
    assert (photo.split, photo.boxes[0].tag, photo.boxes[0].rect) == ("train", "ant", (24, 16, 72, 48))


@pytest.mark.parametrize(("first_id", "classes"), [(1, ["zebra", "yak", "ant"]), (0, ["yak", "ant"])])
def test_coco_ids_survive_an_unused_class(store, pets, tmp_path, first_id, classes):
    content = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": id_, "name": name} for id_, name in enumerate(["zebra", "yak", "ant"], first_id)],
        "annotations": [{"image_id": 1, "category_id": first_id + 2, "bbox": [1, 2, 30, 40]}],
    }
    (tmp_path / "t.json").write_text(json.dumps(content))
    import_photos(store, pets, ImportOptions(tags=tmp_path / "t.json"))
    assert store.tags.names() == classes


CAT = "кошка".encode("cp1251")
IN_A_CODE_PAGE = {
    "table": {"t.csv": b"a.jpg," + CAT},
    "voc": {
        "a.xml": b"<annotation><object><name>%s</name><bndbox><xmin>2</xmin><ymin>2</ymin><xmax>9</xmax><ymax>9</ymax>"
        b"</bndbox></object></annotation>" % CAT
    },
    "coco": {
        "t.json": b'{"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "%s"}],'
        b'"annotations": [{"image_id": 1, "category_id": 1}]}' % CAT
    },
    "yolo": {"classes.txt": CAT, "a.txt": b"0 0.5 0.5 0.2 0.2"},
    "keywords": {},
}


@pytest.mark.parametrize("source", IN_A_CODE_PAGE)
def test_tags_in_a_code_page_stop_the_import_until_it_is_named_once(store, tmp_path, source):
    photo = save(tmp_path / "trip/a.jpg")
    for name, content in (IN_A_CODE_PAGE[source] or {"a.jpg": with_iptc(photo.read_bytes(), CAT)}).items():
        photo.with_name(name).write_bytes(content)
    with pytest.raises(StudioError, match="--encoding"):
        import_photos(store, photo.parent)
    assert len(store.photos) == 0
    import_photos(store, photo.parent, ImportOptions(encoding="windows-1251"))
    assert len(import_again(store)) == 1
    assert tags_of(store) == {"a.jpg": ["кошка"]}


@pytest.mark.parametrize("source", IN_A_CODE_PAGE)
def test_tags_that_pass_for_western_ones_are_shown_and_can_be_put_right(store, tmp_path, source):
    photo, cat, notes = save(tmp_path / "trip/a.jpg"), "katė".encode("cp1257"), []
    for name, content in (IN_A_CODE_PAGE[source] or {"a.jpg": with_iptc(photo.read_bytes(), cat)}).items():
        photo.with_name(name).write_bytes(content.replace(CAT, cat))
    import_photos(store, photo.parent, monitor=Monitor(on_note=notes.append))
    assert [note for note in notes if "Windows-1252: katë" in note and "--encoding" in note]
    report = import_photos(store, photo.parent, ImportOptions(encoding="cp1257"))
    assert (tags_of(store), report.plan.guessed_tags) == ({"a.jpg": ["katė"]}, ())


def test_the_encoding_that_xml_declares_needs_no_option(store, tmp_path):
    xml = b'<?xml version="1.0" encoding="windows-1251"?>' + IN_A_CODE_PAGE["voc"]["a.xml"]
    save(tmp_path / "trip/a.jpg").with_suffix(".xml").write_bytes(xml)
    import_photos(store, tmp_path / "trip")
    assert tags_of(store) == {"a.jpg": ["кошка"]}


def test_a_code_page_in_what_is_not_read_stops_nothing(store, pets):
    (pets / "prices.csv").write_bytes(CAT)
    (pets / "cat/a.jpg").write_bytes(with_iptc((pets / "cat/a.jpg").read_bytes(), CAT))
    assert import_photos(store, pets).plan.tag_source is TagSource.FOLDERS
    (pets / "cat/a.xmp").write_bytes(xmp(subject=["кошка"]))
    import_photos(store, pets, ImportOptions(tag_source=TagSource.KEYWORDS))
    assert store.tags.get("кошка").photo_count == 1


def test_a_table_that_was_found_and_is_unclear_says_why_and_can_be_passed_over(store, tmp_path):
    (collection(tmp_path / "trip", "a.jpg") / "t.csv").write_text("file,kind,place\na.jpg,cat,home\n")
    plan = scan(tmp_path / "trip")
    assert "which column" in plan.notes[0]
    with pytest.raises(StudioError, match=r"which column.*--tags-from"):
        apply_plan(store, plan)
    apply_plan(store, replan(plan, ImportOptions(TagSource.NONE)))
    assert tags_of(store) == {"a.jpg": []}


def test_options_may_be_text_and_are_checked(store, pets):
    (pets / "t.csv").write_text("a.jpg,lion\n")
    import_photos(store, pets, ImportOptions(tag_source="table", tags=str(pets / "t.csv"), roles={"lion": "ignored"}))
    assert store.tags.names(Role.IGNORED) == ["lion"]
    for options in ({"tag_source": "exif"}, {"roles": {"lion": "cat"}}, {"encoding": "klingon"}, {"encoding": "hex"}):
        with pytest.raises(StudioError, match=r"exif|cat|klingon|hex"):
            ImportOptions(**options)


def test_invisible_marks_make_no_second_tag(store, pets):
    (pets / "t.csv").write_text("a.jpg,li\xadon\u200b;\u200eox\nb.jpg,lion;ox\n", encoding="utf-8")
    import_photos(store, pets, ImportOptions(tags=pets / "t.csv"))
    assert store.tags.names() == ["lion", "ox"]


def test_a_table_in_place_of_the_folder_and_a_level_too_deep_are_explained(pets):
    (pets / "t.csv").write_text("a.jpg,lion\n")
    with pytest.raises(StudioError, match="--tags"):
        scan(pets / "t.csv")
    assert "No photo lies 3 folders deep" in scan(pets, ImportOptions(TagSource.FOLDERS, folder_level=3)).notes[0]


def test_boxes_that_hold_none_are_refused(store, pets):
    (pets / "t.json").write_bytes(IN_A_CODE_PAGE["coco"]["t.json"].replace(CAT, b"cat"))
    with pytest.raises(StudioError, match=r"no boxes.*--tags"):
        import_photos(store, pets, ImportOptions(boxes=pets / "t.json"))


def test_photos_added_without_keywords_do_not_turn_folders_into_tags(store, tmp_path):
    path = save(tmp_path / "trip/2023/a.jpg")
    path.write_bytes(with_xmp(path.read_bytes(), xmp(subject=["cat"])))
    import_photos(store, tmp_path / "trip")
    for number in (1, 2):
        save(tmp_path / f"trip/2024/{number}.jpg", number)
    import_again(store)
    assert tags_of(store) == {"2023/a.jpg": ["cat"], "2024/1.jpg": [], "2024/2.jpg": []}


def test_a_corrected_box_takes_its_old_tag_with_it(store, tmp_path):
    photos = collection(tmp_path / "flat", "a.jpg", "b.jpg")
    for category in (1, 2):
        import_photos(store, photos, ImportOptions(boxes=coco(tmp_path / "boxes.json", {"category_id": category})))
    assert tags_of(store)["a.jpg"] == ["Cat"]


def test_given_boxes_do_not_bring_back_a_tag_that_was_removed(store, pets, tmp_path):
    import_photos(store, pets)
    store.review.mark_empty([store.photos.find("cat/a.jpg").id])
    import_photos(store, pets, ImportOptions(boxes=coco(tmp_path / "boxes.json", {"category_id": 2})))
    assert store.photos.find("cat/a.jpg").empty and not boxed(store)


@pytest.mark.parametrize(("bbox", "role"), [(None, Role.EMPTY), ([1, 2, 29, 38], Role.OBJECT)])
def test_a_label_empty_in_annotations_is_an_object_only_if_it_has_a_box(pets, tmp_path, bbox, role):
    labels = coco(tmp_path / "labels.json", {"category_id": 1, "bbox": bbox})
    labels.write_text(labels.read_text().replace("zebra", "empty"))
    assert {tag.name: tag.role for tag in scan(pets, ImportOptions(tags=labels)).tags}["empty"] == role


@pytest.mark.parametrize(
    ("rows", "cause"), [('a.jpg,"cat\nb.jpg,dog\n', "quotation mark"), ("x.jpg,cat\n", "none of the photos")]
)
def test_a_table_that_was_found_and_gives_no_tags_is_named(tmp_path, rows, cause):
    (collection(tmp_path / "trip", "a.jpg", "b.jpg") / "tags.csv").write_text(f"file,tags\n{rows}")
    assert any("tags.csv" in note and cause in note for note in scan(tmp_path / "trip").notes)


def test_folder_tags_stay_when_annotations_or_keywords_appear(store, pets):
    import_photos(store, pets)
    before = tags_of(store)
    for name in ("cat/a.xmp", "cat/b.xmp"):
        (pets / name).write_bytes(xmp(subject=["cute"]))
    import_again(store)
    assert tags_of(store) == before
    names = "a.jpg", "b.jpg", "c.jpg"
    boxes = coco(pets / "boxes.json", {"category_id": 2}, {"category_id": 2, "image_id": 2}, names=names)
    import_photos(store, pets, ImportOptions(boxes=boxes))
    assert tags_of(store) == before and not store.photos.find("dog/c.jpg").empty


def test_the_first_folder_level_can_be_chosen_again(store, tmp_path):
    folder = collection(tmp_path / "trip", "cat/may/a.jpg", "dog/june/b.jpg")
    for level, tag in ((2, "may"), (None, "may"), (1, "cat"), (None, "cat")):
        import_photos(store, folder, ImportOptions(folder_level=level))
        assert tags_of(store)["cat/may/a.jpg"] == [tag]


@pytest.mark.parametrize(("table_stays", "names"), [(False, "21"), (True, "xy")])
def test_photos_renamed_in_place_keep_their_own_tags(store, tmp_path, table_stays, names):
    folder = collection(tmp_path / "flat", "1.jpg", "2.jpg")
    (table := tmp_path / "t.csv").write_text("1.jpg,lion\n2.jpg,lynx\n")
    import_photos(store, folder, ImportOptions(tags=table))
    if not table_stays:
        table.unlink()
    aside = [(folder / f"{number}.jpg").rename(folder / str(number)) for number in (1, 2)]
    for path, name in zip(aside, names, strict=True):
        path.rename(folder / f"{name}.jpg")
    assert len(import_again(store)) == 1
    assert tags_of(store) == {f"{names[0]}.jpg": ["lion"], f"{names[1]}.jpg": ["lynx"]}


def test_a_photo_in_common_does_not_make_an_unplugged_drive_missing(store, pets, tmp_path):
    other = tmp_path / "other"
    for seed in (11, 12):
        save(other / f"fox/{seed}.jpg", seed)
    shutil.copy(pets / "cat/a.jpg", other / "fox/copy.jpg")
    for folder in (pets, other):
        import_photos(store, folder)
    before = list(store.photos)
    shutil.rmtree(pets)
    import_again(store)
    assert list(store.photos) == before


def test_each_coco_file_adds_its_tags_boxes_and_another_version_is_named(store, tmp_path):
    photos, notes = collection(tmp_path / "flat", "a.jpg", "b.jpg"), []
    (folder := tmp_path / "boxes").mkdir()
    coco(folder / "1.json", {"category_id": 1})
    coco(folder / "2.json", {"category_id": 1}, {"category_id": 2}, {"category_id": 2, "image_id": 2})
    coco(folder / "3.json", {"category_id": 1, "bbox": [2, 2, 29, 38]})
    import_photos(store, photos, ImportOptions(boxes=folder), Monitor(on_note=notes.append))
    assert [sorted((box.tag, box.rect) for box in photo.boxes) for photo in store.photos] == [
        [("Cat", RECT), ("zebra", RECT)],
        [("Cat", RECT)],
    ]
    [note] = notes
    assert "3.json" in note and "a.jpg" in note


@pytest.mark.parametrize("inner", ["data", "images"])
def test_a_splits_coco_file_finds_its_photos_one_folder_down(store, tmp_path, inner):
    folder = collection(tmp_path / "set", f"train/{inner}/a.jpg", f"val/{inner}/a.jpg")
    for category, split in enumerate(("train", "val"), 1):
        coco(folder / split / "labels.json", {"category_id": category}, names=["a.jpg"])
    import_photos(store, folder)
    assert [(photo.split, photo.tags) for photo in store.photos] == [("train", ("zebra",)), ("val", ("Cat",))]


@pytest.mark.parametrize("lists", ["{}.txt", "autosplit_{}.txt"])
def test_a_yolo_split_in_lists_is_kept(store, tmp_path, lists):
    folder = collection(tmp_path / "set", *(f"images/{name}.jpg" for name in "abc"))
    (folder / "labels").mkdir()
    for name in "abc":
        (folder / f"labels/{name}.txt").write_text("0 0.5 0.5 0.5 0.5\n")
    (folder / "obj.names").write_text("ant\n")
    (folder / lists.format("train")).write_text("./images/a.jpg\r\n./images/b.jpg\r\n")
    (folder / lists.format("val")).write_text("/elsewhere/set/images/b.jpg\n\n")
    import_photos(store, folder)
    assert [photo.split for photo in store.photos] == ["train", "val", None]
