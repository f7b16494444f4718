"""Stands in for a view that has nothing to show, and says what to do about it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import STRETCH, column, row


class OrEmpty(QStackedWidget):
    def __init__(self, content: QWidget, icon: str, *buttons: QWidget) -> None:
        super().__init__()
        self.heading, self.advice = label(kind="heading", wrap=True), label(kind="muted", wrap=True)
        for text in (self.heading, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = IconLabel(icon, 44)
        empty = QWidget()
        centred = (row(STRETCH, picture, STRETCH), self.heading, self.advice, row(STRETCH, *buttons, STRETCH))
        empty.setLayout(column(STRETCH, *centred, STRETCH, margin=16))
        self.addWidget(content)
        self.addWidget(empty)

    def show_content(self) -> None:
        self.setCurrentIndex(0)

    def show_empty(self, heading: str, advice: str) -> None:
        self.heading.setText(heading)
        self.advice.setText(advice)
        self.setCurrentIndex(1)
