"""A run that needs no model, and ways to act as a user does."""

import time

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from wsolstudio.core.box import Box
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Evidence, Finding, Settings
from wsolstudio.workflows.evaluate import known_boxes

PHOTOS = 12
ROUNDS = 3


def made_up_run(project, sample, faults=None, non_objects=None, missed=(), settings=None):
    """Suggests the known boxes. By name, each photo is more doubtful than the last, and its views agree less.

    `faults` are by photo name; photos named in `missed` get no box.
    """
    photos = list(project.photos)
    truth = known_boxes(photos, sample.truth, Monitor())
    with project._store.writing_run(settings or Settings(), False) as writer:
        writer.examples(project.photos.ids())
        writer.heads.write_bytes(b"made up")
        findings = []
        for place, photo in enumerate(photos):
            doubt = (place + 0.5) / len(photos)
            known = [] if photo.name in missed else truth[photo.id]
            boxes = tuple(Box(box.tag, box.rect, 1 - doubt / 2 - rank / 100) for rank, box in enumerate(known))
            best = {box.tag: box for box in reversed(boxes)}
            evidence = tuple(_evidence(photo.picture, box, doubt) for box in best.values())
            reasons = ("The views disagree.",) if doubt > 0.5 else ()
            findings.append(
                Finding(photo.picture.key, boxes, evidence, doubt, reasons, (faults or {}).get(photo.name, {}))
            )
        writer.add(findings)
        writer.finish(non_objects or {}, {"loss": [0.9, 0.5, 0.3, 0.25], "agreement": [0.6, 0.8, 0.9]})


def _evidence(picture, box, doubt):
    random = np.random.default_rng(0)
    rect, size = np.array(box.rect), np.array([picture.width, picture.height] * 2)
    x0, y0, x1, y1 = (rect / size * 24).round().astype(int)
    heat = np.zeros((24, 24), np.uint8)
    heat[y0:y1, x0:x1] = 255
    near = (rect + random.uniform(-30, 30, (20, 4))).clip(0, size)
    proposals = np.c_[near, np.linspace(0.9, 0.1, 20)]
    spread = 40 * doubt / np.arange(1, ROUNDS + 1)[:, None, None]
    views = np.full((ROUNDS, 3, 5), box.score)
    views[..., :4] = (rect + spread * random.uniform(-1, 1, (3, 4))).clip(0, size)
    return Evidence(box.tag, heat, proposals.astype(np.float32), views.astype(np.float32), 1 - doubt / 2)


def wait_until(condition, seconds=60):
    """Runs the event loop, and sleeps between its turns so that workers get the interpreter."""
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if result := condition():
            return result
        assert time.monotonic() < deadline, "It did not happen"
        time.sleep(0.01)


def click(widget):
    wait_until(lambda: widget.isVisible() and widget.isEnabled())
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def click_row(view, row, modifier=Qt.KeyboardModifier.NoModifier, double=False):
    index = wait_until(lambda: view.model().rowCount() > row and view.model().index(row, 0))
    place = view.visualRect(index).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, place)
    if double:
        QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, place)


def rows(view):
    model = view.model()
    return [[model.index(row, cell).data() for cell in range(model.columnCount())] for row in range(model.rowCount())]


def click_named(view, name, modifier=Qt.KeyboardModifier.NoModifier):
    wait_until(lambda: name in [cells[0] for cells in rows(view)])
    click_row(view, [cells[0] for cells in rows(view)].index(name), modifier)


def press(keys):
    """Such as "Ctrl+Z", to whatever has the focus."""
    combination = QKeySequence(keys)[0]
    target = wait_until(lambda: QApplication.focusWidget() or QApplication.activeWindow())
    QTest.keyClick(target, combination.key(), combination.keyboardModifiers())


def type_into(field, text, enter=True):
    click(field)
    field.setFocus()
    QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(field, str(text))
    if enter:
        QTest.keyClick(field, Qt.Key.Key_Return)


def choose(combo, value):
    """By the keyboard."""
    wait_until(lambda: combo.isEnabled() and combo.findData(value) >= 0)
    wanted = combo.findData(value)
    while combo.currentIndex() != wanted:
        QTest.keyClick(combo, Qt.Key.Key_Down if combo.currentIndex() < wanted else Qt.Key.Key_Up)


def dialog(window, kind):
    return wait_until(lambda: next((each for each in window.findChildren(kind) if each.isActiveWindow()), None))


def back_to(window):
    """No window manager is here to hand the keyboard back when a dialog or a menu closes."""
    wait_until(lambda: not QApplication.activeModalWidget())
    window.activateWindow()
    wait_until(window.isActiveWindow)


def told(window, words):
    return wait_until(lambda: window.toast.isVisible() and words in window.toast.text.text())
