"""Lines through the mouse, to find the corner of a box around a round object."""

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import SHADE
from wsolstudio.gui.canvas.scene import Scene


class GuidesLayer(Layer):
    def __init__(self) -> None:
        super().__init__()
        self._mouse: QPointF | None = None

    def move_to(self, position: QPointF | None) -> None:
        self._mouse = position
        self.update()

    def draw(self, painter: QPainter, scene: Scene) -> None:
        if self._mouse is None:
            return
        for offset, colour in (1, SHADE), (0, QColor(255, 255, 255, 190)):
            x, y = self._mouse.x() + offset, self._mouse.y() + offset
            painter.setPen(colour)
            painter.drawLine(QLineF(x, self.screen.top(), x, self.screen.bottom()))
            painter.drawLine(QLineF(self.screen.left(), y, self.screen.right(), y))
