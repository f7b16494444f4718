import random

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.canvas.driving import LEFT, RIGHT, drag_between, keys, open_editor
from tests.gui.support import wait_until

KEYS = [*"AXTIREN123WQFZ0DSBHVP,.+-", "Return", "Esc", "Up", "Down", "Left", "Right", "Shift+Left", "Alt+Up", "Space"]
COMMANDS = ["Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+2", "Ctrl+2", "Ctrl+3", "Ctrl+4"]


def test_any_order_of_keys_and_drags_can_be_undone_and_closed(window, localized):
    """pytest-qt fails it on any exception in a slot. The Click tool is left out, as it would load the model."""
    chance, before = random.Random(0), list(localized.photos)
    open_editor(window, localized)
    keys("D")
    for _ in range(300):
        if popup := QApplication.activePopupWidget():
            QTest.keyClick(popup.focusWidget(), chance.choice("\r\x1b"))
        elif chance.random() < 0.75:
            keys(chance.choice(KEYS + COMMANDS))
        else:
            start, end = (QPoint(chance.randrange(100, 1000), chance.randrange(150, 600)) for _ in range(2))
            target = window.childAt(start)
            drag_between(target, *(target.mapFrom(window, end) for end in (start, end)), chance.choice([LEFT, RIGHT]))
        QApplication.processEvents()
    assert list(localized.photos) != before
    window.close_project()
    wait_until(lambda: window.workspace is None)
    while localized.history.undo():
        pass
    assert list(localized.photos) == before
