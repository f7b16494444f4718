"""Boxes that are known to be true, to compare with."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from wsolstudio.core.geometry import iou
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import short, stroke
from wsolstudio.gui.canvas.scene import Scene, contains
from wsolstudio.gui.theme import theme

STYLE = Qt.PenStyle.DashDotDotLine


class KnownLayer(Layer):
    title = "Known"
    key = "K"
    legend = "True boxes that were given for comparison. Training never sees them."

    def has_content(self, scene: Scene) -> bool:
        return bool(scene.known)

    def draw(self, painter: QPainter, scene: Scene) -> None:
        for box in scene.known:
            stroke(painter, self.place(box.rect), QColor("white"), 1, STYLE)

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        painter.setPen(QPen(QColor(theme.colours.text), 1, STYLE))
        painter.drawRect(area)

    def describe(self, scene: Scene, x: float, y: float) -> str:
        for known in scene.known:
            if contains(known.rect, x, y):
                overlap = max((iou(known.rect, box.rect) for box in scene.boxes if box.tag == known.tag), default=0)
                return f"Known {short(known.tag)}: IoU {overlap:.2f}"
        return ""
