import os
import shutil

import pytest

from tests.store.making import LEFT, ROOT, TAGS, import_tags, names, record, shown
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.records import Recorded
from wsolstudio.store import Store


def on_disk(root):
    root.mkdir(parents=True)
    for name in TAGS:
        (root / name).touch()
    return root


def test_identical_files_are_one_photo_with_all_their_tags(blank):
    files = [record("dog/1.jpg", ["dog"], "same"), record("cat/1.jpg", ["cat"], "same")]
    assert blank.imports.record(ROOT, files) == Recorded(1, 0, (), ())
    [photo] = blank.photos
    assert (photo.name, photo.tags) == ("cat/1.jpg", ("cat", "dog"))
    assert blank.photos.paths(photo.id) == [ROOT / "cat/1.jpg", ROOT / "dog/1.jpg"]
    assert blank.photos.find(ROOT / "dog/1.jpg") == photo
    assert blank.imports.record(ROOT, files[:1]) == Recorded(0, 1, (), ())
    assert (blank.photos.get(photo.id).name, blank.photos.get(photo.id).tags) == ("dog/1.jpg", ("dog",))


def test_a_missing_file_keeps_its_work_and_comes_back(store):
    before = list(store.photos)
    assert import_tags(store, {"b.jpg": TAGS["b.jpg"]}, keep=["c.jpg", "d.jpg"]).missing == ("a.jpg",)
    assert names(store, state=PhotoState.MISSING) == ["a.jpg"]
    assert "a.jpg" not in names(store, state=PhotoState.TO_REVIEW)
    import_tags(store)
    assert list(store.photos) == before


def test_changed_pixels_are_another_photo_without_the_old_boxes(tagged):
    old = tagged.photos.find("a.jpg").id
    tagged.boxes.draw(old, "cat", LEFT)
    others = ["b.jpg", "c.jpg", "d.jpg"]
    assert tagged.imports.record(ROOT, [record("a.jpg", ["cat"], "new")], keep=others) == Recorded(1, 0, ("a.jpg",), ())
    assert (len(tagged.photos), shown(tagged, "a.jpg"), tagged.boxes.find()) == (4, [], [])
    assert tagged.photos.ids(state=PhotoState.CHANGED) == [old]
    assert tagged.tags.get("cat").photo_count == 2
    assert tagged.photos.counts() == {state: len(tagged.photos.ids(state=state)) for state in PhotoState}
    import_tags(tagged)
    assert shown(tagged, "a.jpg") == [("cat", LEFT, "drawn")]


def test_a_file_changed_under_an_inner_folder_changes_for_the_outer_one_too(blank, tmp_path):
    inner = on_disk(tmp_path / "outer" / "inner")
    blank.imports.record(inner.parent, [record("inner/a.jpg", key="old")])
    blank.imports.record(inner, [record("a.jpg", key="old")])
    blank.imports.record(inner, [record("a.jpg", key="new")])
    assert [photo.picture.key for photo in blank.photos] == ["new"]


def test_a_source_that_says_nothing_of_a_file_leaves_its_tags_and_split(blank, tmp_path):
    blank.imports.record(ROOT, [record("a.jpg", ["cat"], split="test")])
    for root in (ROOT, tmp_path):
        blank.imports.record(root, [record("a.jpg", None)])
        [photo] = blank.photos
        assert (photo.tags, photo.split, photo.picture.path) == (("cat",), "test", root / "a.jpg")


def test_a_moved_folder_is_found_by_importing_it_or_by_naming_it(blank, tmp_path):
    import_tags(blank, root=on_disk(tmp_path / "first"))
    blank.boxes.draw(1, "cat", LEFT)
    second = (tmp_path / "first").rename(tmp_path / "second")
    assert import_tags(blank, root=second) == Recorded(0, 4, (), ())
    [source] = blank.imports.sources()
    with pytest.raises(StudioError, match="holds none"):
        blank.imports.relocate(source.id, tmp_path)
    blank.imports.relocate(source.id, second.rename(tmp_path / "third"))
    assert blank.photos.get(1).picture.path == tmp_path / "third/a.jpg"
    assert shown(blank, "a.jpg") == [("cat", LEFT, "drawn")]


def test_photos_that_move_with_their_project_are_found_unasked(tmp_path):
    import_tags(Store(tmp_path / "old/project", create=True), root=on_disk(tmp_path / "old/photos"))
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert Store(tmp_path / "new/project").photos.get(1).picture.path == tmp_path / "new/photos/a.jpg"


def test_frames_stay_while_their_clip_is_the_same(blank):
    def frames(numbers, tag="cat", clip="old"):
        return [record("c.mp4", [tag], f"{clip}{n}", frame=n, seconds=n / 10) for n in numbers]

    blank.imports.record(ROOT, frames([0, 10, 20]))
    blank.imports.record(ROOT, frames([0, 15], "dog"))
    assert [(photo.seconds, photo.tags) for photo in blank.photos] == [(s, ("dog",)) for s in (0, 1, 1.5, 2)]
    assert blank.photos.find("c.mp4#15").picture.frame == 15
    with pytest.raises(StudioError, match="4 photos"):
        blank.photos.find("c.mp4")
    assert blank.imports.record(ROOT, frames([0], clip="new")).changed == ("c.mp4",)
    assert [photo.picture.key for photo in blank.photos] == ["new0"]


def test_a_name_that_is_not_unicode_is_kept_exactly(blank):
    name = os.fsdecode(b"caf\xe9.jpg")
    blank.imports.record(ROOT, [record(name, key="key")])
    assert blank.photos.find(name).picture.path == ROOT / name
    assert blank.imports.known_files(ROOT) == {name: [record(name, key="key")]}
    assert blank.photos.ids(text="CAF") == [1]


def test_an_import_within_a_step_that_fails_leaves_nothing(blank):
    with pytest.raises(StudioError), blank.history.step("Import"):
        import_tags(blank)
        blank.tags.delete("bird")
    assert (len(blank.photos), blank.tags.all(), blank.imports.sources()) == (0, [], [])


def test_naming_a_folder_settles_which_photos_are_missing(blank, tmp_path):
    first = on_disk(tmp_path / "first")
    import_tags(blank, root=first)
    import_tags(blank, {"a.jpg": ["cat"]}, root=first)
    (on_disk(tmp_path / "second") / "a.jpg").unlink()
    blank.imports.relocate(blank.imports.sources()[0].id, tmp_path / "second")
    assert names(blank, state=PhotoState.MISSING) == ["a.jpg"]
