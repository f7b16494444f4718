import pytest
from PySide6.QtCore import Qt

from tests.gui.support import click, click_named, click_row, made_up_run, press, rows, told, type_into, wait_until
from wsolstudio.core.tag import Role


@pytest.fixture
def page(watchful, workspace):
    press("Ctrl+5")
    return workspace.page("Tags")


def test_renaming_a_tag_renames_its_boxes(window, page, localized):
    boxes = localized.boxes.count("fish")
    click_named(page.editor.table.view, "fish")
    type_into(page.editor.name, "trout")
    told(window, "trout")
    assert localized.boxes.count("trout") == boxes > 0


def test_merging_and_deleting_can_be_undone(window, page, localized):
    either = {*localized.photos.ids(tag="balloon"), *localized.photos.ids(tag="sailboat")}
    view = page.editor.table.view
    click_named(view, "balloon")
    click_named(view, "sailboat", Qt.KeyboardModifier.ControlModifier)
    type_into(page.editor.name, "vehicle")
    click_named(view, "vehicle")
    assert set(localized.photos.ids(tag="vehicle")) == either

    click(page.editor.delete)
    told(window, "Deleted")
    assert sorted(localized.tags.names()) == ["fish", "mushroom"]
    press("Ctrl+Z")
    press("Ctrl+Z")
    wait_until(lambda: [cells[0] for cells in rows(view)] == ["balloon", "fish", "mushroom", "sailboat"])


def test_a_blank_name_is_refused_with_a_message(window, page, localized):
    click_named(page.editor.table.view, "fish")
    type_into(page.editor.name, " ")
    wait_until(lambda: window.toast.isVisible() and window.toast.property("problem"))
    assert "fish" in localized.tags.names()


def test_a_tag_with_no_object_is_offered_as_ignored(watchful, workspace, localized, sample):
    localized.tags.add(localized.photos.ids()[:5], "holiday")
    made_up_run(localized, sample, non_objects={"holiday": "Nothing in common."})
    wait_until(lambda: "holiday" in workspace.top_bar.advice.text())
    click(workspace.top_bar.follow)
    editor = workspace.page("Tags").editor
    wait_until(lambda: rows(editor.table.view)[:1] == [["holiday", "5", "Object", "Nothing in common."]])
    click(editor.ignore)
    wait_until(lambda: localized.tags.names(Role.IGNORED) == ["holiday"])


def test_a_tag_that_was_taken_for_no_object_can_be_kept(page, localized, sample):
    made_up_run(localized, sample, non_objects={"fish": "Nothing in common."})
    wait_until(lambda: page.editor.question.text().endswith("fish. Nothing in common."))
    click(page.editor.keep)
    wait_until(lambda: not page.editor.question.isVisible())
    assert "fish" in localized.tags.names(Role.OBJECT)


def test_suspect_tags_are_answered_key_by_key(page, localized, sample):
    lacking = next(photo for photo in localized.photos if "fish" not in photo.tags)
    doubted, wrong = localized.photos.many(localized.photos.ids(tag="fish")[:2])
    made_up_run(
        localized, sample, {lacking.name: {"fish": 0.9}, doubted.name: {"fish": 0.8}, wrong.name: {"fish": 0.7}}
    )
    wait_until(lambda: page.suspects.grid.model().rowCount() == 3)
    click_row(page.suspects.grid, 0)
    for key in ("Return", "Del", "Return"):
        press(key)
    assert ["fish" in localized.photos.get(photo.id).tags for photo in (lacking, doubted, wrong)] == [True, True, False]
    assert localized.review.tag_suggestions() == []
