"""Shows the sampled boxes one by one, for a person to judge."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from wsolstudio.core.audit import Audit, Check
from wsolstudio.gui.grid.tile import Tile, paint_photo, photo_tile
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import STRETCH, button, column, row

GROUP = "Checking a sample"
SIDE = 1280


class Checker(QFrame):
    def __init__(self, session: Session, start: QWidget) -> None:
        super().__init__()
        self._session = session
        self.setProperty("kind", "card")
        self._pending: list[Check] = []
        self._size = 0
        self.question, self.place = OneLine(kind="heading"), label(kind="muted")
        self.photo = _Photo(session)
        self.correct = button("Correct", lambda: self._judge(session.project.boxes.accept), "check", True, "Enter")
        self.wrong = button("Wrong", lambda: self._judge(session.project.boxes.reject), "close", tip="Delete")
        self.fix = button("Open in the editor", self._open)
        asking = QWidget()
        answers = row(self.fix, STRETCH, label("Enter: correct     Delete: wrong  ", "muted"), self.wrong, self.correct)
        asking.setLayout(column(row((self.question, 1), self.place), (self.photo, 1), answers, spacing=10))
        for control in (self.correct, self.wrong, self.fix):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.content = OrEmpty(asking, "clipboard-check-outline", start)
        self.setLayout(column(self.content, margin=14))
        session.actions.add_answer(self, GROUP, "Correct", ["Return", "Enter"], self.correct.click)
        session.actions.add_answer(self, GROUP, "Wrong", ["Del", "Backspace"], self.wrong.click)

    def show_audit(self, audit: Audit | None) -> None:
        self._pending, self._size = (list(audit.pending), len(audit.checks)) if audit else ([], 0)
        self._ask()

    def _ask(self) -> None:
        if self._pending:
            check = self._pending[0]
            tile = photo_tile(self._session.project.photos.get(check.photo_id))
            self.photo.show_tile(replace(tile, boxes=(check.suggested,)))
            self.question.setText(f"Is this a good box around one “{check.suggested.tag}”?")
            self.place.setText(f"{self._size - len(self._pending) + 1} of {self._size}")
            self.content.show_content()
        elif self._size:
            self.content.show_empty(
                "The sample is checked", "If the share is high enough for you, export. If not, review more."
            )
        else:
            self.content.show_empty(
                "Can you stop reviewing?",
                "Judge a small random sample of the suggested boxes, and learn how many of them all are correct.",
            )

    def _open(self) -> None:
        self._session.open_photo(self._pending[0].photo_id, self._pending[0].suggested.id)

    def _judge(self, verdict: Callable[[list[int]], object]) -> None:
        box_ids = [check.suggested.id for check in self._pending[:1] if check.suggested.id is not None]
        if box_ids and self._session.edit(lambda project: verdict(box_ids)):
            self._pending = self._pending[1:]
            self._ask()


class _Photo(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._thumbnails = session.thumbnails
        self._thumbnails.arrived.connect(self.update)
        self._tile: Tile | None = None

    def show_tile(self, tile: Tile) -> None:
        self._tile = tile
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            if self._tile:
                area = QRectF(self.rect()).adjusted(6, 6, -6, -6)
                paint_photo(
                    painter, area, self._tile, self._thumbnails.get(self._tile.picture, SIDE), 3, spotlight=True
                )
