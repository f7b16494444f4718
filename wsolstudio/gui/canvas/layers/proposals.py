"""The regions that the model chose among."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import draw_ramp, stroke
from wsolstudio.gui.canvas.scene import Scene, contains, rect_of

RAMP = pg.ColorMap([0, 0.5, 1], ["#6f86ff", "#35d0ba", "#fde725"])
"""From blue to yellow, and nowhere so dark that a thin line is lost on a photo."""


class ProposalsLayer(Layer):
    title = "Proposals"
    key = "P"
    legend = "The regions that were considered, by score from 0 (blue) to that of the best (yellow)."

    def __init__(self) -> None:
        super().__init__()
        self.limit = 10

    def set_limit(self, limit: int) -> None:
        self.limit = limit
        self.update()

    def has_content(self, scene: Scene) -> bool:
        return len(self._best(scene)) > 0

    def draw(self, painter: QPainter, scene: Scene) -> None:
        proposals = self._best(scene)
        for proposal in proposals[::-1]:
            share = float(proposal[4] / max(proposals[0, 4], 1e-9))
            stroke(painter, self.place(rect_of(proposal)), RAMP.mapToQColor(share), 1)

    def draw_legend(self, painter: QPainter, area: QRectF) -> None:
        draw_ramp(painter, area, RAMP)

    def describe(self, scene: Scene, x: float, y: float) -> str:
        for rank, proposal in enumerate(self._best(scene), 1):
            if contains(rect_of(proposal), x, y):
                return f"Proposal {rank}: {proposal[4]:.2f}"
        return ""

    def _best(self, scene: Scene) -> NDArray[np.float32]:
        return scene.seen.proposals[: self.limit] if scene.seen else np.empty((0, 5), np.float32)
