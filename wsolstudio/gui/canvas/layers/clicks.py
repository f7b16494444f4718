"""The clicks that a box is being made from."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.scene import Scene
from wsolstudio.gui.theme import LIGHT

RADIUS = 7.0


class ClicksLayer(Layer):
    def draw(self, painter: QPainter, scene: Scene) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), 1.5))
        across, down = QPointF(RADIUS / 2, 0), QPointF(0, RADIUS / 2)
        for click in scene.clicks:
            centre = self.to_screen.map(QPointF(click.x, click.y))
            painter.setBrush(QColor(LIGHT.accent if click.include else LIGHT.danger))
            painter.drawEllipse(centre, RADIUS, RADIUS)
            painter.drawLine(centre - across, centre + across)
            if click.include:
                painter.drawLine(centre - down, centre + down)
