"""The editor's layers."""

from wsolstudio.gui.canvas.layers.boxes import BoxesLayer
from wsolstudio.gui.canvas.layers.clicks import ClicksLayer
from wsolstudio.gui.canvas.layers.early import EarlyLayer
from wsolstudio.gui.canvas.layers.heat import HeatLayer
from wsolstudio.gui.canvas.layers.known import KnownLayer
from wsolstudio.gui.canvas.layers.masks import MasksLayer
from wsolstudio.gui.canvas.layers.proposals import ProposalsLayer
from wsolstudio.gui.canvas.layers.views import ViewsLayer


class Stack:
    def __init__(self) -> None:
        self.heat = HeatLayer()
        self.masks = MasksLayer()
        self.proposals = ProposalsLayer()
        self.known = KnownLayer()
        self.views = ViewsLayer()
        self.boxes = BoxesLayer()
        early = EarlyLayer()
        self.boxes.visibleChanged.connect(lambda: early.setVisible(self.boxes.isVisible()))
        seen = self.heat, self.masks, self.known, self.proposals, self.views
        self.bottom_first = (*seen, early, self.boxes, ClicksLayer())
        self.proposals.hide()
