"""Where the model's attention lay."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import draw_ramp
from wsolstudio.gui.canvas.scene import Scene

RAMP = pg.colormap.get("inferno")
COLOURS = np.column_stack(
    [RAMP.getLookupTable(nPts=256, alpha=False), np.linspace(0, 510, 256).clip(max=255).astype(np.uint8)]
)
"""Cold places are left clear, so that the photo can still be judged."""
SMOOTH_SIDE = 192


def colour_heat(heat: NDArray[np.uint8]) -> QImage:
    smooth = np.asarray(Image.fromarray(heat).resize((SMOOTH_SIDE, SMOOTH_SIDE), Image.Resampling.BICUBIC))
    image = pg.functions.ndarray_to_qimage(COLOURS[smooth], QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class HeatLayer(Layer):
    title = "Heat"
    key = "H"
    legend = "Attention for the selected tag, from 0 (clear) to 1 (yellow)."

    def __init__(self) -> None:
        super().__init__()
        self.setOpacity(0.35)
        self._coloured: tuple[NDArray[np.uint8], QImage] | None = None

    def has_content(self, scene: Scene) -> bool:
        return scene.seen is not None and scene.seen.heat.size > 0

    def draw(self, painter: QPainter, scene: Scene) -> None:
        assert scene.seen
        if not self._coloured or self._coloured[0] is not scene.seen.heat:
            self._coloured = scene.seen.heat, colour_heat(scene.seen.heat)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.place_photo(scene), self._coloured[1])

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        draw_ramp(painter, area, RAMP)

    def describe(self, scene: Scene, x: float, y: float) -> str:
        assert scene.seen
        rows, columns = scene.seen.heat.shape
        row = min(int(y / scene.picture.height * rows), rows - 1)
        column = min(int(x / scene.picture.width * columns), columns - 1)
        return f"Heat {scene.seen.heat[row, column] / 255:.2f}"
