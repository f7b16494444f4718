"""Beside the canvas: the photo's name and doubt, its boxes, and the layers."""

from PySide6.QtWidgets import QFrame

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.layer_panel import LayerPanel
from wsolstudio.gui.canvas.layers.stack import Stack
from wsolstudio.gui.canvas.photo_title import PhotoTitle
from wsolstudio.gui.review.box_list import BoxList
from wsolstudio.gui.review.verdict import Verdict
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.parts import column

WIDTH = 280


class SidePanel(QFrame):
    def __init__(self, bench: Bench, stack: Stack, keys: Keys) -> None:
        super().__init__()
        self.setProperty("kind", "panel")
        self.setFixedWidth(WIDTH)
        self.title, self.verdict = PhotoTitle(bench), Verdict(bench)
        self.boxes, self.layers = BoxList(bench), LayerPanel(bench, stack, keys)
        boxes = column(label("Boxes", "heading"), self.boxes, spacing=4)
        layers = column(label("Layers", "heading"), self.layers, spacing=6)
        self.setLayout(column(self.title, self.verdict, (boxes, 1), layers, margin=12, spacing=12))
        bench.loaded.connect(lambda: self.setVisible(bench.photo is not None))
