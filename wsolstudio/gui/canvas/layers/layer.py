"""What all layers share."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform

from wsolstudio.core.box import Rect
from wsolstudio.gui.canvas.paint import to_qrect
from wsolstudio.gui.canvas.scene import Scene


class Layer(pg.GraphicsObject):
    """Draws in pixels of the screen, so that lines and words keep their size at any zoom."""

    title = ""
    key = ""
    legend = ""

    def __init__(self) -> None:
        super().__init__()
        self.shown: Scene | None = None
        self.to_screen = QTransform()
        self.screen = QRectF()

    def show_scene(self, scene: Scene | None) -> None:
        self.shown = scene
        self.update()

    def place(self, rect: Rect) -> QRectF:
        return self.to_screen.mapRect(to_qrect(rect))

    def place_photo(self, scene: Scene) -> QRectF:
        return self.place((0, 0, scene.picture.width, scene.picture.height))

    def has_content(self, scene: Scene) -> bool:
        return True

    def draw(self, painter: QPainter, scene: Scene) -> None:
        raise NotImplementedError

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        """A sample of its look."""

    def describe(self, scene: Scene, x: float, y: float) -> str:
        """Its scores at a point of the photo."""
        return ""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.shown and self.has_content(self.shown):
            self.to_screen = painter.worldTransform()
            self.screen = self.to_screen.mapRect(self.boundingRect())
            painter.save()
            painter.setWorldTransform(QTransform())
            self.draw(painter, self.shown)
            painter.restore()
