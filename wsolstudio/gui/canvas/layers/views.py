"""Each view's box."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import CHIP_HEIGHT, chip, chip_size, stroke
from wsolstudio.gui.canvas.scene import VIEW_COUNT, Scene, contains, rect_of
from wsolstudio.gui.theme import VIEW_COLOURS, VIEW_STYLES
from wsolstudio.gui.widgets.spotlight import dim_around


class ViewsLayer(Layer):
    title = "Views"
    key = "V"
    legend = "The box of view 1 (dashes), view 2 (dots) and view 3 (both). Press a number to take it."

    def __init__(self, views: Sequence[int] = range(VIEW_COUNT)) -> None:
        super().__init__()
        self._views = views

    def has_content(self, scene: Scene) -> bool:
        return scene.rounds > 0

    def draw(self, painter: QPainter, scene: Scene) -> None:
        areas = {view: self.place(rect_of(scene.views[view])) for view in self._views}
        for view, area in areas.items():
            if len(areas) == 1:
                dim_around(painter, area, self.place_photo(scene))
            stroke(painter, area, QColor(VIEW_COLOURS[view]), 2, VIEW_STYLES[view])
        # The numbers are the keys that take the boxes. Each has its own place, as views often agree to the pixel.
        for place, (view, area) in enumerate(areas.items()):
            number = str(view + 1)
            corner = area.bottomLeft() + QPointF(4 + place * (CHIP_HEIGHT + 2), -CHIP_HEIGHT - 4)
            chip(painter, QRectF(corner, chip_size(number)), number, QColor(VIEW_COLOURS[view]))

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        for place, view in enumerate(self._views):
            y = area.top() + area.height() * (place + 0.5) / len(self._views)
            painter.setPen(QPen(QColor(VIEW_COLOURS[view]), 2, VIEW_STYLES[view]))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))

    def describe(self, scene: Scene, x: float, y: float) -> str:
        under = [view for view in self._views if contains(rect_of(scene.views[view]), x, y)]
        return "   ".join(f"View {view + 1}: {scene.views[view, 4]:.2f}" for view in under)
