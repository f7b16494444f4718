import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.gui.support import (
    PHOTOS,
    back_to,
    choose,
    click,
    click_named,
    click_row,
    made_up_run,
    press,
    rows,
    told,
    type_into,
    wait_until,
)
from tests.photo_files import save
from tests.store.making import ROOT, import_tags, record
from wsolstudio import Project
from wsolstudio.core.box import BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Order, PhotoState
from wsolstudio.gui.browser import photo_grid
from wsolstudio.gui.grid.tile import photo_tile
from wsolstudio.gui.theme import theme

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def page(workspace):
    return workspace.page("Photos")


def shown(workspace):
    return workspace.session.project.photos.many(workspace.session.order)


def test_the_most_doubtful_come_first_until_names_are_chosen(workspace, page):
    assert [photo.name for photo in shown(workspace)[:2]] == ["0012.jpg", "0011.jpg"]
    choose(page.filters.order, Order.NAME)
    assert page.grid.tile_at(0).subtitle == "0001.jpg"
    assert page.grid.selected_rows() == [0]


def test_filters_by_tag_state_and_text_combine_and_clear(workspace, page, localized):
    fish = localized.photos.ids(tag="fish", order=Order.DOUBT)
    click_named(page.sidebar.tags, "fish")
    assert workspace.session.order == fish

    localized.review.mark_reviewed(fish[:1])
    click_named(page.sidebar.states, "To review")
    assert workspace.session.order == fish[1:]

    type_into(page.filters.search, "0002", enter=False)
    wait_until(lambda: [photo.name for photo in shown(workspace)] == ["0002.jpg"])
    type_into(page.filters.search, "nowhere", enter=False)
    click(page.show_all)
    assert len(workspace.session.order) == PHOTOS
    assert page.filters.search.text() == ""


def test_many_photos_are_tagged_and_untagged_with_one_undo_each(window, workspace, page, localized):
    chosen = set(workspace.session.order[:4])
    click_row(page.grid, 0)
    click_row(page.grid, 3, SHIFT)
    type_into(page.selection.new_tag, "Q&A")
    told(window, "Tagged 4 photos")
    assert set(localized.photos.ids(tag="Q&A")) == chosen
    wait_until(lambda: ["Q&A", "4"] in rows(page.sidebar.tags))

    click(page.selection.remove)
    menu = page.selection.tag_menu
    entry = next(action for action in menu.actions() if action.text() == "Q&&A")
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())
    told(window, "off 4 photos")
    assert localized.photos.ids(tag="Q&A") == []

    back_to(window)
    press("Ctrl+Z")
    assert set(localized.photos.ids(tag="Q&A")) == chosen
    press("Ctrl+Shift+Z")
    assert localized.photos.ids(tag="Q&A") == []


def test_a_new_tag_that_begins_like_an_old_one_is_kept_as_typed(window, page, localized):
    type_into(page.selection.new_tag, "sail")
    told(window, "Tagged 1 photo")
    assert len(localized.photos.ids(tag="sail")) == 1


def test_accepted_photos_leave_the_queue_and_the_next_is_selected(window, workspace, page, localized):
    click_named(page.sidebar.states, "To review")
    before = list(workspace.session.order)
    click_row(page.grid, 2)
    press("Ctrl+Return")
    wait_until(lambda: workspace.session.order == before[:2] + before[3:])
    assert page.grid.selected_ids() == [before[3]]
    assert localized.photos.get(before[2]).reviewed


def test_photos_that_no_run_has_seen_are_not_finished_without_boxes(window, project, sample):
    window.open_path(project.folder)
    press("Ctrl+A")
    press("Ctrl+Return")
    told(window, f"yet to box {PHOTOS} photos")
    press("Ctrl+2")
    press("Return")
    told(window, "yet to box 1 photo")
    made_up_run(project, sample, missed=["0005.jpg"])
    window.workspace.session.refresh()
    assert project.photos.counts()[PhotoState.TO_REVIEW] == PHOTOS
    press("A")
    assert project.boxes.count(state=BoxState.ACCEPTED) == 1
    for keys in ("Ctrl+1", "Ctrl+A", "Ctrl+Return"):
        press(keys)
    told(window, f"boxes of {PHOTOS} photos")


def test_select_all_and_mark_empty(window, page, localized):
    click_row(page.grid, 0)
    press("Ctrl+A")
    click(page.selection.empty)
    told(window, f"Marked {PHOTOS} photos")
    assert localized.photos.counts()[PhotoState.EMPTY] == PHOTOS


@pytest.mark.parametrize("by_key", [False, True])
def test_a_photo_opens_in_the_editor(workspace, page, by_key):
    click_row(page.grid, 5, double=not by_key)
    if by_key:
        press("Return")
    assert workspace.page_name == "Review"
    assert workspace.session.photo_id == workspace.session.order[5]


def test_a_tile_shows_its_photo_and_its_boxes(workspace, page):
    tile = page.grid.tile_at(0)
    wait_until(lambda: page.grid.thumbnails.get(tile.picture, 256))
    image = page.grid.viewport().grab(page.grid.visualRect(page.grid.model().index(0, 0))).toImage()
    colours = {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}
    assert {theme.tag_colour(box.tag).rgb() for box in tile.boxes} <= colours
    assert len(colours) > 1000


def test_only_the_photos_on_screen_are_read(window, tmp_path, monkeypatch):
    with Project(tmp_path / "large", create=True) as project:
        import_tags(project._store, {f"{number:05}.jpg": ["cat"] for number in range(3000)})
    read = set()
    monkeypatch.setattr(photo_grid, "photo_tile", lambda photo, early: read.add(photo.name) or photo_tile(photo, early))
    window.open_path(project.folder)
    wait_until(lambda: read)
    press("End")
    wait_until(lambda: "02999.jpg" in read)
    assert len(read) < 200


def test_a_burst_is_shown_as_near_duplicates(window, tmp_path):
    taken = {"a.jpg": 1e9, "b.jpg": 1e9 + 1, "c.jpg": 1e9 + 9999}
    with Project(tmp_path / "bursts", create=True) as project:
        project._store.imports.record(ROOT, [record(name, ["cat"], taken=time) for name, time in taken.items()])
    window.open_path(project.folder)
    window.workspace.session.actions.named("Show near-duplicates").trigger()
    wait_until(window.workspace.top_bar.filter.isVisible)
    assert [photo.name for photo in shown(window.workspace)] == ["a.jpg", "b.jpg"]


def test_a_project_that_cannot_be_read_while_painting_gives_a_message(window, workspace, monkeypatch):
    def fail(photo_ids):
        raise StudioError("The project is damaged.")

    monkeypatch.setattr(workspace.session.project.photos, "many", fail)
    workspace.session.refresh()
    told(window, "damaged")


def test_markup_in_a_tag_stays_text(window, workspace, page):
    type_into(page.selection.new_tag, "<b>{0}</b>&")
    told(window, "“<b>{0}</b>&”")
    click_named(page.sidebar.tags, "<b>{0}</b>&")
    workspace.build_pages()
    holders = [label for label in window.findChildren(QLabel) if "<b>" in label.text()]
    assert holders
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in holders)
    assert "&lt;b&gt;" in workspace.session.actions.named("Undo").toolTip()


def test_the_grid_keeps_its_place_when_an_accepted_photo_sinks(workspace, page):
    before = list(workspace.session.order)
    click_row(page.grid, 1)
    press("Ctrl+Return")
    wait_until(lambda: workspace.session.order[-1] == before[1])
    assert page.grid.selected_ids() == [before[2]]


@pytest.mark.parametrize("state", ["To review", "All photos"])
def test_undo_brings_a_photo_back_to_its_place(workspace, page, state):
    click_named(page.sidebar.states, state)
    before = list(workspace.session.order)
    click_row(page.grid, 2)
    press("Ctrl+Return")
    wait_until(lambda: workspace.session.order != before)
    press("Ctrl+Z")
    assert workspace.session.order == before
    assert page.grid.selected_ids() == [workspace.session.photo_id] == [before[2]]


def test_a_selection_outlasts_a_run(window, project, sample):
    window.open_path(project.folder)
    session, grid = window.workspace.session, window.workspace.page("Photos").grid
    for row in (0, 1, 3):
        click_row(grid, row, Qt.KeyboardModifier.ControlModifier if row else Qt.KeyboardModifier.NoModifier)
    chosen = grid.selected_ids()
    made_up_run(project, sample)
    session.refresh()
    session.run_finished.emit()
    assert len(chosen) == 3 and grid.selected_ids() == chosen[::-1]


def test_a_click_on_the_strip_opens_and_marks_that_photo(window, tmp_path):
    with Project(tmp_path / "large", create=True) as project:
        import_tags(project._store, {f"{number:03}.jpg": ["cat"] for number in range(100)})
    window.open_path(project.folder)
    press("Ctrl+2")
    session, strip = window.workspace.session, window.workspace.page("Review").findChild(photo_grid.PhotoGrid)
    session.show_photo(session.order[50])
    wait_until(lambda: 54 in strip.rows_on_screen())
    click_row(strip, 54)
    assert strip.selected_ids() == [session.photo_id] == [session.order[54]]


def test_the_advice_does_not_call_it_done_while_photos_lack_boxes(window, project, sample, tmp_path):
    made_up_run(project, sample, missed=["0005.jpg"])
    project.review.mark_reviewed(project.photos.ids())
    window.open_path(project.folder)
    click(window.workspace.top_bar.follow)
    assert [photo.name for photo in shown(window.workspace)] == ["0005.jpg"]
    window.workspace.session.project.import_photos(save(tmp_path / "more/fish/a.jpg").parents[1])
    wait_until(lambda: window.workspace.top_bar.advice.text() == "Not localized yet: 1 photo.")


def test_opening_the_open_project_leaves_it_as_it_is(window, workspace, localized):
    window.open_path(localized.folder)
    assert window.workspace is workspace
