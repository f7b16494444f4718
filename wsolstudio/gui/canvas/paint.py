"""Strokes that stay legible on any photo. All of them are in pixels of the screen."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from wsolstudio.core.box import Rect
from wsolstudio.gui.theme import ink_on

SHADE = QColor(0, 0, 0, 130)
UNDECIDED = QColor(16, 18, 22, 215)
CHIP_HEIGHT = 18.0
CHIP_PADDING = 5.0
LONGEST_LABEL = 28


def to_qrect(rect: Rect) -> QRectF:
    return QRectF(QPointF(rect[0], rect[1]), QPointF(rect[2], rect[3]))


def stroke(
    painter: QPainter, area: QRectF, colour: QColor, width: float = 2, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> None:
    """A rect's outline on a dark edge, snapped to whole pixels so that it is crisp."""
    crisp = QRectF(area.topLeft().toPoint(), area.bottomRight().toPoint())
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in QPen(SHADE, width + 2), QPen(colour, width, style):
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRect(crisp)


def short(tag: str) -> str:
    """A tag, cut so that its label cannot hide the photo."""
    return tag if len(tag) <= LONGEST_LABEL else tag[: LONGEST_LABEL - 1] + "…"


def chip_font() -> QFont:
    font = QFont()
    font.setPixelSize(11)
    font.setWeight(QFont.Weight.DemiBold)
    return font


def chip_size(text: str) -> QSizeF:
    return QSizeF(QFontMetricsF(chip_font()).horizontalAdvance(text) + 2 * CHIP_PADDING, CHIP_HEIGHT)


def chip(painter: QPainter, area: QRectF, text: str, colour: QColor, ink: QColor | None = None) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, 3, 3)
    painter.setFont(chip_font())
    painter.setPen(ink or ink_on(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
    painter.restore()


def draw_ramp(painter: QPainter, area: QRectF, ramp: pg.ColorMap) -> None:
    """The legend of a colour map, from 0 at the left to 1 at the right."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ramp.getBrush((area.left(), area.right()), "horizontal"))
    painter.drawRoundedRect(area, 3, 3)
