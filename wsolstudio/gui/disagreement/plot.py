"""Agreement against score, a dot for each tag of each photo."""

from collections.abc import Collection

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsRectItem

from wsolstudio.gui.theme import theme

REACH = 8
GRID = np.array([160, 80])
"""Dots that share a cell of this grid are drawn as one, which bounds the cost of a large collection."""
FEW = 400


def thinned(places: NDArray[np.float64]) -> NDArray[np.float64]:
    cells = (places * GRID).astype(int) @ (GRID[1] + 1, 1)
    return places[np.unique(cells, return_index=True)[1]]


class AgreementPlot(pg.PlotWidget):
    selected = Signal(object)
    """The ids of the photos within a dragged rect."""
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._ids = np.empty(0, int)
        self._places = np.empty((0, 2))
        self._only: Collection[int] | None = None
        self._current: int | None = None
        self._pressed: QPointF | None = None
        self._chart = self.getPlotItem()
        self._chart.hideButtons()
        self._chart.setContentsMargins(4, 10, 16, 4)
        self._chart.setRange(xRange=(-0.02, 1.02), yRange=(-0.08, 1.1), padding=0)
        self._chart.showGrid(x=True, y=True, alpha=0.15)
        self._others, self.dots = pg.ScatterPlotItem(pen=None), pg.ScatterPlotItem(pen=None)
        self._rings = pg.ScatterPlotItem(size=15, brush=None)
        self._band = QGraphicsRectItem()
        for item in self._others, self.dots, self._rings, self._band:
            self._chart.addItem(item, ignoreBounds=True)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.setAcceptDrops(False)
        theme.changed.connect(self._follow_theme)
        self._follow_theme()

    def show_points(self, points: NDArray[np.float64]) -> None:
        """(n, 3): a photo's id, the score and the agreement."""
        self._ids, self._places = points[:, 0].astype(int), points[:, 1:]
        self.emphasize(self._only)
        self.ring(self._current)

    def emphasize(self, only: Collection[int] | None) -> None:
        self._only = only
        chosen = np.ones(len(self._ids), bool) if only is None else np.isin(self._ids, list(only))
        for dots, which, colour in (self.dots, chosen, theme.colours.accent), (self._others, ~chosen, "#808692"):
            fill = QColor(colour)
            fill.setAlpha(170 if dots is self.dots else 70)
            dots.setData(pos=thinned(self._places[which]), brush=fill, size=8 if len(self._ids) < FEW else 5)
        self._band.setVisible(only is not None and self._band.isVisible())

    def ring(self, photo_id: int | None) -> None:
        self._current = photo_id
        self._rings.setData(pos=self._places[self._ids == photo_id], pen=pg.mkPen(theme.colours.text, width=2))

    def _dragged(self, position: QPointF) -> QRectF | None:
        if self._pressed is None or (position - self._pressed).manhattanLength() < REACH:
            return None
        return QRectF(*map(self._chart.vb.mapSceneToView, (self._pressed, position))).normalized()

    def _follow_theme(self) -> None:
        self.setBackground(theme.colours.panel)
        for side, title in ("bottom", "Score"), ("left", "Agreement"):
            axis = self._chart.getAxis(side)
            axis.setPen(theme.colours.border)
            axis.setTickPen(theme.colours.muted)
            axis.setTextPen(theme.colours.muted)
            axis.setTicks([[(tick, f"{tick:g}") for tick in (0, 0.25, 0.5, 0.75, 1)]])
            axis.enableAutoSIPrefix(False)
            axis.setLabel(title, color=theme.colours.muted)
        self._band.setPen(pg.mkPen(theme.colours.accent))
        self._band.setBrush(pg.mkBrush(theme.colours.accent + "20"))
        self.emphasize(self._only)
        self.ring(self._current)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if area := self._dragged(event.position()):
            self._band.setRect(area)
            self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        area, self._pressed = self._dragged(event.position()), None
        if area is not None:
            inside = (self._places >= area.topLeft().toTuple()) & (self._places <= area.bottomRight().toTuple())
            self.selected.emit(set(self._ids[inside.all(axis=1)].tolist()))
        elif len(self._ids):
            clicked = self._chart.vb.mapSceneToView(event.position()).toTuple()
            distances = np.hypot(*((self._places - clicked) / self._chart.vb.viewPixelSize()).T)
            if distances.min() <= REACH:
                self.picked.emit(int(self._ids[distances.argmin()]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Both axes always run from 0 to 1."""
