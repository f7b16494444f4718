"""The shape of the object within each box."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from wsolstudio.core.box import Box
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.scene import Scene, contains
from wsolstudio.gui.theme import theme
from wsolstudio.imaging.masks import decode_mask

ALPHA = 80


def covers(box: Box, x: float, y: float) -> bool:
    """Whether a point is on the object: on its mask, if it has one."""
    if not contains(box.rect, x, y) or box.mask is None:
        return contains(box.rect, x, y)
    mask = decode_mask(box.mask)
    x0, y0, x1, y1 = box.rect
    row, column = (y - y0) / (y1 - y0) * (mask.shape[0] - 1), (x - x0) / (x1 - x0) * (mask.shape[1] - 1)
    return bool(mask[round(row), round(column)])


def _wash(colour: QColor) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), ALPHA)


@lru_cache(maxsize=128)
def _tinted(mask: bytes, rgba: int) -> QImage:
    image = pg.functions.ndarray_to_qimage(decode_mask(mask).astype(np.uint8), QImage.Format.Format_Indexed8)
    image.setColorTable([0, rgba])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class MasksLayer(Layer):
    title = "Masks"
    key = "M"
    legend = "The object's shape, in its tag's colour."

    def has_content(self, scene: Scene) -> bool:
        return any(box.mask for box in scene.boxes)

    def draw(self, painter: QPainter, scene: Scene) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for box in scene.shown_boxes:
            if box.mask:
                painter.drawImage(self.place(box.rect), _tinted(box.mask, _wash(theme.tag_colour(box.tag)).rgba()))

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_wash(QColor(theme.colours.accent)))
        painter.drawRoundedRect(area, 6, 6)
