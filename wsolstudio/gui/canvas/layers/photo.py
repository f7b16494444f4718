"""The photo itself."""

from PySide6.QtGui import QColor, QPainter

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.pixels import PixelLoader
from wsolstudio.gui.canvas.scene import Scene
from wsolstudio.gui.theme import theme

SHOW_PIXELS_FROM = 6
"""From this zoom on, an edge is easier to find among square pixels than in a blur."""


class PhotoLayer(Layer):
    def __init__(self, loader: PixelLoader) -> None:
        super().__init__()
        self._loader = loader

    def draw(self, painter: QPainter, scene: Scene) -> None:
        area = self.place_photo(scene)
        if not self._loader.pixels.levels:
            painter.fillRect(area, QColor(theme.colours.raised))
            return
        width = area.width() * painter.device().devicePixelRatioF()
        self._loader.sharpen(width)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.to_screen.m11() < SHOW_PIXELS_FROM)
        painter.drawImage(area, self._loader.pixels.level_for(width))
