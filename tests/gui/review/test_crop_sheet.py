import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtTest import QTest

from tests.gui.canvas.driving import LEFT, PLAIN, RIGHT, keys
from tests.gui.support import made_up_run, wait_until
from wsolstudio import Project
from wsolstudio.core.box import BoxState
from wsolstudio.core.picture import Picture
from wsolstudio.gui.canvas.editor import Editor
from wsolstudio.gui.review.crop_sheet import CropSheet
from wsolstudio.gui.review.crops import surroundings
from wsolstudio.workflows.import_plan import ImportOptions


def open_sheet(window, project):
    window.open_path(project.folder)
    keys("Ctrl+3")
    return window.findChild(CropSheet)


def shown_ids(sheet):
    wait_until(sheet.finish.isEnabled)
    return [placed.box.id for placed in sheet.grid.boxes]


def states(project, box_ids):
    return [project.boxes.get(box_id).box.state for box_id in box_ids]


def click_crop(sheet, place, button=LEFT):
    QTest.mouseClick(sheet.grid, button, PLAIN, sheet.grid.cell(place).center().toPoint())


def test_enter_accepts_the_screenful_but_for_the_struck_in_one_step_of_undo(window, localized):
    sheet = open_sheet(window, localized)
    box_ids = shown_ids(sheet)
    for place in 0, 1, 0:
        click_crop(sheet, place)
    keys("Right", "Right", "X")
    assert sheet.finish.text() == f"Accept {len(box_ids) - 2}, reject 2"
    keys("Return")
    assert states(localized, box_ids) == ["accepted", "rejected", "rejected"] + ["accepted"] * (len(box_ids) - 3)
    keys("Ctrl+Z")
    assert set(states(localized, box_ids)) == {BoxState.SUGGESTED}
    assert localized.history.undo_label() is None


def test_only_the_crops_on_the_screen_are_accepted(window, localized):
    localized.tags.merge(localized.tags.names(), "thing")
    sheet, total = open_sheet(window, localized), localized.boxes.count()
    keys("+", "+")
    wait_until(lambda: len(sheet.grid.boxes) == sheet.grid.rows * sheet.grid.columns < total)
    skipped = shown_ids(sheet)
    keys("PgDown")
    seen = shown_ids(sheet)
    wait_until(lambda: sheet.extent.words.text() == f"{len(skipped) + 1} to {len(skipped + seen)} of {total}")
    assert sheet.grid.rect().contains(sheet.grid.cell(len(seen) - 1).toRect())
    keys("Return")
    assert set(localized.boxes.ids(state=BoxState.ACCEPTED)) == set(seen)
    assert set(states(localized, skipped)) == {BoxState.SUGGESTED}


def test_enter_leads_through_every_tag(window, localized):
    sheet = open_sheet(window, localized)
    for _ in localized.tags.names():
        shown_ids(sheet)
        keys("Return", "Return")
    assert localized.boxes.count(state=BoxState.SUGGESTED) == 0
    assert sheet.content.heading.text() == "Every suggestion has its answer"


def test_a_crop_opens_in_the_editor_with_its_box_selected(window, localized):
    sheet = open_sheet(window, localized)
    wanted = next(photo.boxes[1] for photo in localized.photos if len(photo.boxes) > 1)
    keys(*"T" * localized.tags.names().index(wanted.tag))
    click_crop(sheet, shown_ids(sheet).index(wanted.id), RIGHT)
    assert window.findChild(Editor).bench.selected == wanted


def test_a_crop_that_cannot_be_seen_is_not_accepted(window, sample, tmp_path):
    shutil.copytree(sample.photos, tmp_path / "photos")
    with Project(tmp_path / "project", create=True) as project:
        project.import_photos(tmp_path / "photos", ImportOptions(tags=sample.tags))
        made_up_run(project, sample)
        lost = project.boxes.find(project.tags.names()[0])[0]
        project.photos.get(lost.photo_id).picture.path.unlink()
        box_ids = shown_ids(open_sheet(window, project))
        keys("Return")
        assert (states(project, box_ids)[0], states(project, box_ids)[-1]) == ("suggested", "accepted")


def test_before_a_run_the_sheet_says_what_it_is_for(window, project):
    sheet = open_sheet(window, project)
    keys("Return", "X", "O", "PgDown", "Down")
    assert sheet.content.heading.text() == "No suggestions yet"


@given(st.lists(st.integers(0, 300), min_size=2, max_size=2, unique=True), st.integers(0, 99))
def test_a_crop_holds_its_whole_box_and_stays_on_the_photo(sides, top):
    x0, y0, x1, y1 = surroundings((min(sides), top, max(sides), 100), Picture("", Path(), 300, 100))
    assert 0 <= x0 <= min(sides) and max(sides) <= x1 <= 300
    assert 0 <= y0 <= top and y1 == pytest.approx(100)


def test_a_strike_outlasts_a_run(window, localized, sample):
    sheet = open_sheet(window, localized)
    before = shown_ids(sheet)
    click_crop(sheet, 1)
    struck = sheet.grid.boxes[1]
    made_up_run(localized, sample)
    window.workspace.session.refresh()
    assert set(shown_ids(sheet)).isdisjoint(before)
    keys("Return")
    assert [box.rect for box in localized.boxes.rejected(struck.photo_id)] == [struck.box.rect]
