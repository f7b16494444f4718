"""Draws the eye to one part of a photo."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath


def dim_around(painter: QPainter, area: QRectF, whole: QRectF) -> None:
    outside = QPainterPath()
    outside.addRect(whole)
    outside.addRect(area & whole)
    painter.fillPath(outside, QColor(0, 0, 0, 100))
