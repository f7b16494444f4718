"""The scores under the mouse, in a corner of a view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

INSET = 8


class Readout(QLabel):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: rgba(16, 18, 22, 215); color: white; border-radius: 6px; padding: 4px 8px")
        self._view = view
        self.hide()

    def show_scores(self, scores: str) -> None:
        self.setText(scores)
        self.adjustSize()
        self.move(INSET, self._view.height() - self.height() - INSET)
        self.setVisible(bool(scores))
