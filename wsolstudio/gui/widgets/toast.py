"""A message that floats over the window. News fades by itself; a problem stays until it is clicked."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from wsolstudio.gui.text import label
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import row

MOST_CHARACTERS = 700


class Toast(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.setProperty("kind", "toast")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.text = label(wrap=True)
        self._icon = IconLabel("information-outline", 20)
        self.setLayout(row(self._icon, (self.text, 1), IconLabel("close", 14), margin=12, spacing=10))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        window.installEventFilter(self)
        self.hide()

    def tell(self, text: str, problem: bool = False) -> None:
        text = text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
        if problem and self.isVisible() and text == self.text.text():
            return  # Showing it again repaints what is below, which may be what failed.
        self.text.setText(text)
        self._icon.icon = theme.icon(*(("alert-outline", "danger") if problem else ("information-outline", "accent")))
        self.setProperty("problem", problem)
        self.style().polish(self)
        self._place()
        self.show()
        self.raise_()
        self.update()
        self._timer.stop()
        if not problem:
            self._timer.start(2000 + 45 * len(text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def _place(self) -> None:
        width = min(self.text.fontMetrics().horizontalAdvance(self.text.text()) + 90, 620)
        self.resize(width, self.heightForWidth(width))
        self.move((self._window.width() - width) // 2, self._window.height() - self.height() - 96)
