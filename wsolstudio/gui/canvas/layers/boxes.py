"""The boxes that an export would write, with their labels and handles."""

from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import areas
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import UNDECIDED, chip, chip_size, short, stroke
from wsolstudio.gui.canvas.scene import Scene, contains
from wsolstudio.gui.theme import theme

HANDLE = 7.0


def caption(box: Box) -> str:
    return f"✓ {short(box.tag)}" if box.state.confirmed else f"{short(box.tag)}  {box.score:.2f}"


def label_area(box: Box, area: QRectF, screen: QRectF) -> QRectF:
    """Above the box's corner, but kept on the screen for as long as the box is."""
    size = chip_size(caption(box))
    x = min(max(area.left() - 1, screen.left()), screen.right() - size.width())
    y = max(area.top() - size.height(), screen.top())
    return QRectF(QPointF(round(x), round(y)), size) if area.intersects(screen) else QRectF()


class BoxesLayer(Layer):
    title = "Boxes"
    key = "B"
    legend = "A dark label with a score is a suggestion; a solid one with a tick is yours."

    def draw(self, painter: QPainter, scene: Scene) -> None:
        for box in scene.shown_boxes:
            area, colour = self.place(box.rect), theme.tag_colour(box.tag) if box.tag else QColor("white")
            selected = box is scene.draft or box.id == scene.selected_id
            if box.id is not None and box.id == scene.hovered_id:
                painter.fillRect(area, QColor(255, 255, 255, 30))
            stroke(painter, area, colour, 3 if selected else 2)
            if box is not scene.draft:
                # A solid label is a person's word; a dark one is still the model's.
                fill, ink = (colour, None) if box.state.confirmed else (UNDECIDED, colour.lighter(125))
                chip(painter, label_area(box, area, self.screen), caption(box), fill, ink)
            if selected:
                self._draw_handles(painter, area)

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        painter.setPen(QPen(QColor(theme.colours.accent), 2))
        painter.drawRect(area)

    def describe(self, scene: Scene, x: float, y: float) -> str:
        under = [box for box in scene.boxes if contains(box.rect, x, y)]
        if not under:
            return ""
        box = min(under, key=lambda box: areas(box.rect)[0])
        return f"{short(box.tag)}: {box.state if box.state.confirmed else format(box.score, '.2f')}"

    def _draw_handles(self, painter: QPainter, area: QRectF) -> None:
        painter.setPen(QPen(UNDECIDED, 1, j=Qt.PenJoinStyle.MiterJoin))
        painter.setBrush(QColor("white"))
        shares = (0, 0.5, 1) if min(area.width(), area.height()) > 6 * HANDLE else (0, 1)
        for across, down in product(shares, shares):
            if (across, down) != (0.5, 0.5):
                x, y = round(area.left() + across * area.width()), round(area.top() + down * area.height())
                painter.drawRect(QRectF(x - HANDLE / 2, y - HANDLE / 2, HANDLE, HANDLE))
