"""The boxes that an export would write, with their labels and handles."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import areas
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import UNDECIDED, chip, chip_size, short, stroke, to_qrect
from wsolstudio.gui.canvas.scene import Scene, contains, id_of
from wsolstudio.gui.theme import theme

HANDLE = 7.0


def caption(box: Box) -> str:
    return f"✓ {short(box.tag)}" if box.state.confirmed else f"{short(box.tag)}  {box.score:.2f}"


def label_areas(
    boxes: Sequence[Box], to_screen: QTransform, screen: QRectF, words: Callable[[Box], str] = caption
) -> dict[int | None, QRectF]:
    """By id, and on the screen while its box is: above its corner, else beside the label there, else below the box."""
    labels: dict[int | None, QRectF] = {}
    for box in sorted(boxes, key=id_of):
        area, size = to_screen.mapRect(to_qrect(box.rect)), chip_size(words(box))
        if area.intersects(screen):
            x = min(max(area.left() - 1, screen.left()), screen.right() - size.width())
            label = QRectF(QPointF(round(x), round(max(area.top() - size.height(), screen.top()))), size)
            for other in sorted(
                filter(label.adjusted(0, 2, area.width(), -2).intersects, labels.values()), key=QRectF.x
            ):
                if other.intersects(label) and other.right() < area.right():
                    label.moveLeft(round(other.right()) + 2)
            below = QRectF(QPointF(round(x), round(area.bottom())), size)
            if _collides(label, labels.values()) and screen.contains(below) and not _collides(below, labels.values()):
                label = below
            labels[box.id] = label
    return labels


def _collides(label: QRectF, others: Iterable[QRectF]) -> bool:
    return any(map(label.adjusted(0, 2, 0, -2).intersects, others))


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
        labels = label_areas(scene.boxes, self.to_screen, self.screen)
        for box in scene.shown_boxes:
            if box is not scene.draft and box.id in labels:
                # A solid label is a person's word; a dark one is still the model's.
                colour = theme.tag_colour(box.tag)
                fill, ink = (colour, None) if box.state.confirmed else (UNDECIDED, colour.lighter(135))
                chip(painter, labels[box.id], caption(box), fill, ink)
        if held := scene.draft or scene.selected:
            self._draw_handles(painter, self.place(held.rect))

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
