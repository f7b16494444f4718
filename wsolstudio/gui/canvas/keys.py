"""A page's single keys."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from wsolstudio.gui.session import Session

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Keys(QObject):
    """They work wherever the focus is while the page shows, except in a text field."""

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session = session
        self._page = page
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        # The focus also moves while a page is being destroyed.
        session.closing.connect(lambda: application.focusChanged.disconnect(self._follow_focus))

    def add(
        self,
        group: str,
        text: str,
        keys: str | Sequence[str],
        run: Callable[[], object],
        icon: str = "",
        checked: bool | None = None,
        repeats: bool = False,
        short: str = "",
    ) -> QAction:
        """Unless it `repeats`, a key that is held down acts once: it must not decide on photos that nobody saw."""
        action = self._session.actions.add(self._page, group, text, keys, run, icon, checked)
        action.setAutoRepeat(repeats)
        action.setIconText(short)
        return action

    def add_unlisted(self, key: str, run: Callable[[], object]) -> None:
        """One of a family, such as the arrows, that the sheet of shortcuts describes in one line."""
        action = QAction(self._page)
        action.setShortcut(key)
        action.triggered.connect(lambda: run())
        self._page.addAction(action)

    def add_photo_steps(self, group: str) -> tuple[QAction, QAction]:
        return (
            self.add(group, "Previous photo", "Left", lambda: self._session.step(-1), "chevron-left", repeats=True),
            self.add(group, "Next photo", "Right", lambda: self._session.step(1), "chevron-right", repeats=True),
        )

    def _follow_focus(self, before: QWidget | None, focused: QWidget | None) -> None:
        # A field keeps letters to itself, but would lose Enter, Escape, Up and Down to these keys.
        typing = focused is not None and focused.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        context = Qt.ShortcutContext.WidgetShortcut if typing else Qt.ShortcutContext.WindowShortcut
        for action in self._page.actions():
            action.setShortcutContext(context)
