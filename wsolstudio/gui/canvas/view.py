"""A photo under its layers, with zoom and pan."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QResizeEvent, QTransform, QWheelEvent

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.layers.photo import PhotoLayer
from wsolstudio.gui.canvas.paint import to_qrect
from wsolstudio.gui.canvas.pixels import PixelLoader
from wsolstudio.gui.canvas.readout import Readout
from wsolstudio.gui.canvas.scene import Scene, contains
from wsolstudio.gui.theme import theme

CLOSEST_ZOOM = 40.0
WHEEL_NOTCH = 120
ZOOM_STEP = 1.25


class PhotoView(pg.GraphicsView):
    moved = Signal()

    def __init__(self, loader: PixelLoader, layers: Sequence[Layer], margin: int = 0) -> None:
        """`margin` is kept around a fitted photo."""
        super().__init__()
        self._margin = margin
        self.shown: Scene | None = None
        self.layers = [PhotoLayer(loader), *layers]
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self.setCentralItem(self._box)
        for layer in self.layers:
            self._box.addItem(layer, ignoreBounds=True)
        self.readout = Readout(self)
        self._fitted = True
        self._held: QPointF | None = None
        self._hovered = QPointF()
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setAcceptDrops(False)
        loader.arrived.connect(self.viewport().update)
        theme.changed.connect(self._follow_theme)
        self._follow_theme()

    def show_scene(self, scene: Scene | None) -> None:
        another = scene and (not self.shown or self.shown.picture != scene.picture)
        self.shown = scene
        for layer in self.layers:
            layer.show_scene(scene)
        if another:
            self.readout.hide()
            self.fit()
        elif self.readout.isVisible():
            self.readout.show_scores(self.describe(self._hovered))

    @property
    def to_screen(self) -> QTransform:
        return self._box.childTransform()

    @property
    def zoom(self) -> float:
        """Points of the screen for each pixel of the photo."""
        return self.to_screen.m11()

    @property
    def magnification(self) -> float:
        """The screen's own pixels for each pixel of the photo."""
        return self.zoom * self.devicePixelRatioF()

    @property
    def room(self) -> QSizeF:
        """In the screen's own pixels."""
        return QSizeF(self.size()) * self.devicePixelRatioF()

    @property
    def in_sight(self) -> QRectF:
        return self._box.viewRect()

    def to_photo(self, position: QPointF) -> QPointF:
        return self.to_screen.inverted()[0].map(position)

    def fit(self) -> None:
        if self.shown:
            self._look(QPointF(self.shown.picture.width, self.shown.picture.height) / 2, self._fitting_zoom(), True)

    def zoom_to_selected(self) -> None:
        """With some of its surroundings."""
        if not self.shown or not self.shown.selected:
            return
        area = to_qrect(self.shown.selected.rect)
        zoom = 0.7 * min(self.width() / max(area.width(), 1), self.height() / max(area.height(), 1))
        self._look(area.center(), min(zoom, CLOSEST_ZOOM))

    def zoom_to_actual_pixels(self) -> None:
        self._look(self.in_sight.center(), 1 / self.devicePixelRatioF())

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """What is at `about` on the screen stays there."""
        if not self.shown:
            return
        zoom = min(self.zoom * factor, max(CLOSEST_ZOOM, self._fitting_zoom()))
        if zoom <= self._fitting_zoom():
            self.fit()
            return
        middle = QRectF(self.rect()).center()
        about = middle if about is None else about
        self._look(self.to_photo(about) + (middle - about) / zoom, zoom)

    def pan_by(self, offset: QPointF) -> None:
        self._look(self.in_sight.center() - offset / self.zoom, self.zoom)

    def follow(self, other: PhotoView) -> None:
        """Show what the other shows."""
        with QSignalBlocker(self):
            if other._fitted:
                self.fit()
            else:
                self._look(other.in_sight.center(), other.zoom)

    def describe(self, position: QPointF) -> str:
        point, scene = self.to_photo(position), self.shown
        if not scene or not contains((0, 0, scene.picture.width, scene.picture.height), point.x(), point.y()):
            return ""
        showing = [layer for layer in reversed(self.layers) if layer.isVisible() and layer.has_content(scene)]
        return "   ".join(filter(None, (layer.describe(scene, point.x(), point.y()) for layer in showing)))

    def _fitting_zoom(self) -> float:
        assert self.shown
        width, height = (max(side - 2 * self._margin, 1) for side in (self.width(), self.height()))
        return min(width / self.shown.picture.width, height / self.shown.picture.height)

    def _look(self, centre: QPointF, zoom: float, fitted: bool = False) -> None:
        if not self.shown:
            return
        # The middle of the screen stays on the photo, so that the photo cannot be lost.
        x, y = min(max(centre.x(), 0), self.shown.picture.width), min(max(centre.y(), 0), self.shown.picture.height)
        area = QRectF(QPointF(), QSizeF(self.size()) / zoom)
        area.moveCenter(QPointF(x, y))
        self._fitted = fitted
        self._box.setRange(area, padding=0)
        self.moved.emit()

    def _follow_theme(self) -> None:
        self.setBackground(theme.colours.canvas)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if getattr(self, "_fitted", False):  # pyqtgraph calls this while it is being built.
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            self._hovered = event.position()
            self.readout.show_scores(self.describe(self._hovered))
        else:
            self.pan_by(event.position() - self._held)
            self._held = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def leaveEvent(self, event: QEvent) -> None:
        self.readout.show_scores("")
