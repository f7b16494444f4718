"""An icon by itself, sharp at any scale and in the theme's colours."""

from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from wsolstudio.gui.theme import theme


class IconLabel(QWidget):
    def __init__(self, icon: str | QIcon, side: int, colour: str = "muted") -> None:
        super().__init__()
        self.icon = theme.icon(icon, colour) if isinstance(icon, str) else icon
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.icon.paint(painter, self.rect())
