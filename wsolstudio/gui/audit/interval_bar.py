"""A share and its interval, on a scale from 0 to 100%."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from wsolstudio.gui.theme import theme

INSET = 18


class IntervalBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(40)
        self._share: float | None = None
        self._interval = 0.0, 1.0

    def show_interval(self, share: float | None, interval: tuple[float, float]) -> None:
        self._share, self._interval = share, interval
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            known = [] if self._share is None else [(self._interval, colours.accent)]
            for (low, high), colour in [((0.0, 1.0), colours.border), *known]:
                painter.setPen(QPen(QColor(colour), 12, c=Qt.PenCapStyle.FlatCap))
                painter.drawLine(self._point(low), self._point(high))
            if self._share is not None:
                painter.setPen(QPen(QColor(colours.text), 3))
                painter.drawLine(self._point(self._share) - QPointF(0, 8), self._point(self._share) + QPointF(0, 8))
            painter.setPen(QColor(colours.muted))
            for share in (0, 0.25, 0.5, 0.75, 1):
                place = QRectF(self._point(share).x() - 30, 22, 60, 18)
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{share:.0%}")

    def _point(self, share: float) -> QPointF:
        return QPointF(INSET + share * (self.width() - 2 * INSET), 10)
