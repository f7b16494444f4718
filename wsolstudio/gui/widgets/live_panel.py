"""A panel that keeps up with the project without holding up the window."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from wsolstudio.core.progress import Monitor
from wsolstudio.gui.session import Session

PAUSE_MS = 150


class LivePanel(QFrame):
    """After changes, and only while it is visible, it calls `read` on a worker and `present` with the result."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = True
        self._reading = False
        session.photos_edited.connect(self.invalidate)

    def read(self, monitor: Monitor) -> Any:
        raise NotImplementedError

    def present(self, facts: Any) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self._stale and not self._reading and self.isVisible() and not self.session.closed:
            self._stale, self._reading = False, True
            self.session.start(self.read, self.present).finished.connect(self._pause)

    def _pause(self) -> None:
        QTimer.singleShot(PAUSE_MS, self, self._resume)

    def _resume(self) -> None:
        self._reading = False
        self._catch_up()
