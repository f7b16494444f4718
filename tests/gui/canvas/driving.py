"""Acts on the canvas as a user does, in the photo's own pixels."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.support import press, wait_until
from wsolstudio.gui.canvas.editor import Editor

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def open_editor(window, project, photo=None):
    window.open_path(project.folder)
    if photo:
        window.workspace.session.show_photo(photo.id)
    press("Ctrl+2")
    editor = window.findChild(Editor)
    wait_for_pixels(editor)
    return editor


def wait_for_pixels(page):
    wait_until(lambda: page.bench.loader.pixels.levels or page.bench.loader.pixels.problem)


def photo_with(project, boxes, tags):
    return next(photo for photo in project.photos if (len(photo.boxes), len(photo.tags)) == (boxes, tags))


def centre(rect):
    return (rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2


def on_screen(view, point):
    return view.to_screen.map(QPointF(*point)).toPoint()


def click_at(view, point, button=LEFT, modifier=PLAIN):
    QTest.mouseClick(view.viewport(), button, modifier, on_screen(view, point))


def drag_between(widget, start, end, button=LEFT, midway=lambda: None):
    QTest.mousePress(widget, button, PLAIN, start)
    QTest.mouseMove(widget, (start + end) / 2)
    midway()
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, button, PLAIN, end)


def drag(view, start, end, **options):
    drag_between(view.viewport(), on_screen(view, start), on_screen(view, end), **options)


def hover(view, point):
    QTest.mouseMove(view.viewport(), on_screen(view, point))
    QApplication.processEvents()


def wheel(view, point, notches):
    place = QPointF(on_screen(view, point))
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(
        place, place, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view.viewport(), event)


def screenshot(widget):
    """(H, W, 3) RGB."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def keys(*names):
    for name in names:
        press(name)


def type_keys(text):
    QTest.keyClicks(wait_until(QApplication.activePopupWidget).focusWidget(), text)


def type_tag(text):
    type_keys(text)
    QTest.keyClick(QApplication.activePopupWidget().focusWidget(), Qt.Key.Key_Return)
