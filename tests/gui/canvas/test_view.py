import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest

from tests.gui.canvas.driving import RIGHT, drag, keys, on_screen, open_editor, screenshot, wait_for_pixels, wheel
from tests.gui.support import click, wait_until
from wsolstudio import Project
from wsolstudio.workflows.import_plan import ImportOptions


@pytest.fixture
def movable(sample, tmp_path):
    """A project whose photos a test may move or spoil."""
    shutil.copytree(sample.photos, tmp_path / "photos")
    with Project(tmp_path / "movable", create=True) as project:
        project.import_photos(tmp_path / "photos", ImportOptions(tags=sample.tags))
        yield project


def test_the_wheel_zooms_about_the_mouse_and_a_key_fits_again(window, localized):
    canvas = open_editor(window, localized).canvas
    fitted, place = canvas.zoom, on_screen(canvas, (100, 120))
    wheel(canvas, (100, 120), 4)
    assert canvas.zoom == pytest.approx(fitted * 1.25**4)
    assert canvas.to_photo(QPointF(place)).toTuple() == pytest.approx((100, 120), abs=1)
    keys("F")
    assert canvas.zoom == pytest.approx(fitted)
    wheel(canvas, (100, 120), -3)
    assert canvas.zoom == pytest.approx(fitted)


def test_the_right_button_and_space_pan_without_editing(window, localized):
    canvas = open_editor(window, localized).canvas
    keys("+", "+")
    before = canvas.in_sight.center()
    drag(canvas, (200, 200), (230, 180), button=RIGHT)
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    drag(canvas, (200, 200), (230, 180))
    assert (canvas.in_sight.center() - before).toTuple() == pytest.approx((-60, 40), abs=2)
    assert localized.history.undo_label() is None


def test_zooming_in_shows_the_single_pixels_of_a_large_photo(window, tmp_path):
    (tmp_path / "photos" / "stripes").mkdir(parents=True)
    stripes = np.tile(np.array([0, 255], np.uint8), (1800, 1200))
    Image.fromarray(stripes).save(tmp_path / "photos" / "stripes" / "fine.png")
    with Project(tmp_path / "large", create=True) as project:
        project.import_photos(tmp_path / "photos")
        canvas = open_editor(window, project).canvas

    def contrast():
        return np.ptp(screenshot(canvas)[canvas.height() // 2, canvas.width() // 2 :][:40])

    assert contrast() < 128
    wheel(canvas, (1200, 900), 15)
    assert wait_until(lambda: contrast() == 255)


def test_the_next_photo_is_decoded_before_it_is_asked_for(window, localized):
    editor = open_editor(window, localized)
    first = editor.bench.photo
    wait_until(lambda: not editor.bench.loader.busy)
    keys("Right")
    assert editor.bench.photo.id != first.id
    assert editor.bench.loader.pixels.levels
    keys("Left")
    assert editor.bench.photo.id == first.id


def test_a_missing_photo_says_so_and_shows_again_once_its_folder_is_found(window, movable, tmp_path, monkeypatch):
    (tmp_path / "photos").rename(tmp_path / "moved")
    editor = open_editor(window, movable)
    assert editor.stage.heading.text() == "This photo's file is missing"
    assert str(editor.bench.photo.picture.path) in editor.stage.advice.text()
    keys("I", "Return", "E")
    assert movable.history.undo_label() is None, "Nothing is decided about a photo that cannot be seen"
    monkeypatch.setattr("wsolstudio.gui.dialogs.moved.ask_folder", lambda *_: tmp_path / "moved")
    click(editor.stage.find_button)
    assert wait_until(lambda: editor.bench.loader.pixels.levels and editor.canvas.isVisible())


def test_a_damaged_photo_is_named_and_can_be_tried_again(window, movable):
    photo = next(iter(movable.photos))
    content = photo.picture.path.read_bytes()
    photo.picture.path.write_bytes(b"no picture")
    editor = open_editor(window, movable, photo)
    assert photo.picture.path.name in editor.stage.advice.text()
    photo.picture.path.write_bytes(content)
    click(editor.stage.retry_button)
    wait_for_pixels(editor)
    assert editor.bench.loader.pixels.levels and editor.canvas.isVisible()


def test_a_filter_that_matches_nothing_leaves_the_keys_harmless(window, localized):
    editor = open_editor(window, localized)
    window.workspace.session.set_filter(text="no such photo")
    assert editor.stage.heading.text() == "No photo to show"
    for action in editor.actions():
        action.trigger()
    assert localized.history.undo_label() is None


def test_a_key_zooms_to_the_selected_box(window, localized):
    editor = open_editor(window, localized)
    fitted, (x0, y0, x1, y1) = editor.canvas.zoom, editor.bench.selected.rect
    keys("Z")
    assert editor.canvas.zoom > fitted
    assert editor.canvas.in_sight.contains(QRectF(x0, y0, x1 - x0, y1 - y0))
