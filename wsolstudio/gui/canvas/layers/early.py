"""The boxes that a run has found so far."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from wsolstudio.core.box import Box
from wsolstudio.gui.canvas.layers.boxes import label_areas
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import UNDECIDED, chip, short, stroke
from wsolstudio.gui.canvas.scene import Scene
from wsolstudio.gui.theme import theme


def caption(box: Box) -> str:
    return f"{short(box.tag)}  early guess"


class EarlyLayer(Layer):
    def draw(self, painter: QPainter, scene: Scene) -> None:
        boxes = [replace(box, id=place) for place, box in enumerate(scene.early)]
        for box in boxes:
            stroke(painter, self.place(box.rect), theme.tag_colour(box.tag), 2, Qt.PenStyle.DashLine)
        labels = label_areas(boxes, self.to_screen, self.screen, caption)
        for box in boxes:
            if box.id in labels:
                chip(painter, labels[box.id], caption(box), UNDECIDED, theme.tag_colour(box.tag).lighter(135))
