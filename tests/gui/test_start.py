import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tests.gui.support import (
    PHOTOS,
    back_to,
    choose,
    click,
    click_named,
    click_row,
    dialog,
    press,
    rows,
    told,
    type_into,
    wait_until,
)
from tests.photo_files import save, save_dng
from wsolstudio.core.tag import Role
from wsolstudio.gui.start.import_dialog import ImportDialog
from wsolstudio.gui.start.places import new_project_place
from wsolstudio.workflows.import_plan import TagSource
from wsolstudio_resources.sample import draw_sample


@pytest.fixture
def sorted_photos(sample, tmp_path):
    folder = tmp_path / "Lake"
    names = ["fish/north", "fish/south", "boat/north", "empty/south"]
    for name, photo in zip(names, sorted(sample.photos.iterdir()), strict=False):
        (folder / name).mkdir(parents=True)
        shutil.copy(photo, folder / name)
    (folder / "fish" / "broken.jpg").write_bytes(b"no picture")
    return folder


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(window, kind(QPointF(300, 300), Qt.DropAction.CopyAction, data, *buttons))


def preview(window, folder):
    drop(window, folder)
    shown = dialog(window, ImportDialog)
    wait_until(lambda: not shown.busy)
    return shown


def roles(window):
    return {tag.name: tag.role for tag in wait_until(lambda: window.workspace).session.project.tags.all()}


def test_a_dropped_folder_is_previewed_and_becomes_a_project_outside_it(window, sorted_photos, tmp_path):
    before = sorted(sorted_photos.rglob("*"))
    shown = preview(window, sorted_photos)
    assert [cells[:3] for cells in rows(shown.tags.view)] == [
        ["empty", "1", "Empty"],
        ["boat", "1", "Object"],
        ["fish", "2", "Object"],
    ]
    assert "broken.jpg" in shown.notes.toPlainText()
    assert shown.figures.values["left out"].text() == "1"
    assert not (tmp_path / "Documents").exists()

    click_named(shown.tags.view, "boat")
    click(shown.tags.role_buttons[Role.IGNORED])
    click(shown.confirm)

    assert roles(window) == {"fish": Role.OBJECT, "boat": Role.IGNORED, "empty": Role.EMPTY}
    assert window.workspace.session.project.folder == tmp_path / "Documents" / "WSOL Studio" / "Lake"
    assert sorted(sorted_photos.rglob("*")) == before


def test_another_level_of_folders_can_give_the_tags(window, sorted_photos):
    shown = preview(window, sorted_photos)
    choose(shown.choices.level, 2)
    click(shown.confirm)
    assert set(roles(window)) == {"north", "south"}


def test_tags_can_be_left_behind(window, sorted_photos):
    shown = preview(window, sorted_photos)
    choose(shown.choices.source, TagSource.NONE)
    click(shown.confirm)
    assert roles(window) == {}


def test_a_table_that_names_no_photo_blocks_the_import_until_it_is_put_right(window, sample, tmp_path):
    (tmp_path / "other.csv").write_text("file,tags\nelsewhere.jpg,cat\n")
    shown = preview(window, sample.photos)
    type_into(shown.choices.table.line, tmp_path / "other.csv")
    wait_until(lambda: not shown.busy)
    assert "other.csv" in shown.problem.text()
    assert not shown.confirm.isEnabled()

    type_into(shown.choices.table.line, sample.tags.as_uri())
    click(shown.confirm)
    assert "fish" in roles(window)


def test_a_project_is_refused_a_place_among_the_photos(window, sorted_photos):
    shown = preview(window, sorted_photos)
    type_into(shown.place.line, sorted_photos / "project", enter=False)
    click(shown.confirm)
    wait_until(lambda: "outside" in shown.problem.text())
    assert not (sorted_photos / "project").exists()


def test_a_new_project_is_not_poured_into_another(window, sorted_photos, project):
    shown = preview(window, sorted_photos)
    type_into(shown.place.line, project.folder, enter=False)
    click(shown.confirm)
    wait_until(lambda: "a project already" in shown.problem.text())
    assert len(project.photos) == PHOTOS


def test_photos_in_the_documents_folder_get_a_project_elsewhere(tmp_path):
    (tmp_path / "Documents").mkdir()
    assert not new_project_place(tmp_path / "Documents").is_relative_to(tmp_path / "Documents")


def test_an_empty_folder_and_a_missing_one_are_explained(window, tmp_path):
    window.open_path(tmp_path / "gone")
    told(window, "There is no folder")
    (tmp_path / "bare").mkdir()
    shown = preview(window, tmp_path / "bare")
    assert "bare" in shown.problem.text()
    assert not shown.confirm.isEnabled()


def test_a_folder_and_the_recent_list_lead_back_to_the_same_project(window, sorted_photos):
    click(preview(window, sorted_photos).confirm)
    folder = wait_until(lambda: window.workspace).session.project.folder
    back_to(window)
    press("Ctrl+W")
    assert window.workspace is None

    click_row(window.start_page.recent, 0)
    assert window.workspace.session.project.folder == folder
    press("Ctrl+W")
    drop(window, sorted_photos)
    assert window.workspace.session.project.folder == folder


def test_a_damaged_project_gives_a_message(window, project):
    for file in project.folder.iterdir():
        if file.is_file():
            file.write_bytes(b"not a database" * 100)
    window.open_path(project.folder)
    told(window, str(project.folder))
    assert window.workspace is None


def test_the_sample_opens_with_its_tags_and_known_boxes(window, monkeypatch):
    monkeypatch.setattr("wsolstudio.gui.start.sample.draw_sample", lambda folder: draw_sample(folder, 4))
    click(window.start_page.sample)
    assert set(roles(window)) == {"balloon", "fish", "mushroom", "sailboat"}
    assert len(window.workspace.session.project.known.all()) == 4


def test_the_preview_of_a_known_folder_shows_the_tags_as_they_were_last_read(window, workspace, sample, monkeypatch):
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *arguments: str(sample.photos))
    press("Ctrl+Shift+O")
    shown = dialog(window, ImportDialog)
    wait_until(shown.confirm.isEnabled)
    assert shown.choices.table.path == sample.tags
    assert len(rows(shown.tags.view)) == 4


def test_photos_that_moved_are_found_again(window, sorted_photos, tmp_path, monkeypatch):
    click(preview(window, sorted_photos).confirm)
    session = wait_until(lambda: window.workspace).session
    moved = sorted_photos.rename(tmp_path / "Moved")
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *arguments: str(moved))
    session.actions.named("Find moved photos…").trigger()
    told(window, "Moved")
    assert window.workspace.page("Photos").grid.tile_at(0).picture.path.is_file()


def test_more_photos_join_an_open_project(window, workspace, tmp_path, monkeypatch):
    more = draw_sample(tmp_path / "more", photos=2, seed=5)
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *arguments: str(more.photos))
    press("Ctrl+Shift+O")
    click(dialog(window, ImportDialog).confirm)
    wait_until(lambda: len(workspace.session.order) == PHOTOS + 2)

    shutil.copy(next(draw_sample(tmp_path / "new", photos=1, seed=6).photos.iterdir()), more.photos / "new.jpg")
    back_to(window)
    press("Ctrl+I")
    wait_until(lambda: len(workspace.session.order) == PHOTOS + 3)


def test_a_table_that_would_be_garbled_asks_for_its_encoding(window, sample, tmp_path):
    table = tmp_path / "tags.csv"
    table.write_text("file,tags\n0001.jpg,рыба\n", "cp1251")
    shown = preview(window, sample.photos)
    assert not shown.choices.encoding.isVisible()
    type_into(shown.choices.table.line, table)
    wait_until(lambda: "garbled" in shown.problem.text() and shown.choices.encoding.isVisible())
    assert not shown.confirm.isEnabled()
    choose(shown.choices.encoding, "cp1251")
    click(shown.confirm)
    assert roles(window) == {"рыба": Role.OBJECT}


def test_a_dropped_folder_is_never_taken_as_moved(window, project):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(project.folder)])
    offered = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(300, 300), offered, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        assert event.proposedAction() == Qt.DropAction.MoveAction
        QApplication.sendEvent(window, event)
        assert (event.isAccepted(), event.dropAction()) == (True, Qt.DropAction.CopyAction)


def test_a_recent_project_opens_once_where_a_click_also_activates(window, workspace, monkeypatch):
    window.close_project()
    opened = []
    monkeypatch.setattr("wsolstudio.gui.start.places.remember_opened", opened.append)
    window.start_page.recent.setStyleSheet("QTreeWidget { activate-on-singleclick: 1 }")
    click_row(window.start_page.recent, 0)
    assert len(opened) == 1


def test_adding_a_folder_again_keeps_a_raw_that_has_gained_a_jpeg(window, workspace, tmp_path):
    project, folder = workspace.session.project, save_dng(tmp_path / "shoot/cat/a.dng").parents[1]
    project.import_photos(folder)
    save(folder / "cat/a.jpg")
    adding = ImportDialog(window, folder, project)
    adding.open()
    click(adding.confirm)
    wait_until(lambda: not window.findChild(ImportDialog))
    assert len(project.photos) == PHOTOS + 1 and not project.photos.find("cat/a.dng").missing
