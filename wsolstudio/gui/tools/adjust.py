"""Selecting, moving and resizing boxes."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.geometry import areas, clip
from wsolstudio.core.picture import Picture
from wsolstudio.gui.canvas.bench import Bench, Gesture
from wsolstudio.gui.canvas.layers.boxes import label_areas
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.paint import to_qrect
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.tools.tool import Tool

REACH = 6.0
"""How near to an edge the mouse must be to grab it, on the screen."""
SMALLEST_SIDE = 2.0

Edges = frozenset[int]
"""Places in a rect: 0 is the left edge, 1 the top, 2 the right and 3 the bottom."""
WHOLE = frozenset(range(4))
TOP_LEFT, BOTTOM_RIGHT = frozenset({0, 1}), frozenset({2, 3})


def shifted(rect: Rect, edges: Edges, dx: float, dy: float, picture: Picture) -> Rect:
    """The rect with some edges moved. It stays inside the photo, and never collapses."""
    if edges == WHOLE:
        dx = min(max(dx, -rect[0]), picture.width - rect[2])
        dy = min(max(dy, -rect[1]), picture.height - rect[3])
    x0, y0, x1, y1 = (side + (dx, dy)[edge % 2] * (edge in edges) for edge, side in enumerate(rect))
    x0, y0, x1, y1 = clip((x0, y0, x1, y1), picture.width, picture.height)
    if x1 - x0 < SMALLEST_SIDE:
        x0, x1 = rect[0::2]
    if y1 - y0 < SMALLEST_SIDE:
        y0, y1 = rect[1::2]
    return x0, y0, x1, y1


def edges_near(area: QRectF, position: QPointF) -> Edges:
    if not area.adjusted(-REACH, -REACH, REACH, REACH).contains(position):
        return frozenset()
    x, y = position.x(), position.y()
    depths = x - area.left(), y - area.top(), area.right() - x, area.bottom() - y
    # A small box keeps a middle that is no edge.
    reaches = min(REACH, area.width() / 4), min(REACH, area.height() / 4)
    return frozenset(edge for edge, depth in enumerate(depths) if depth <= reaches[edge % 2])


@dataclass(frozen=True)
class Grip:
    box: Box
    edges: Edges

    @property
    def cursor(self) -> Qt.CursorShape:
        if self.edges == WHOLE:
            return Qt.CursorShape.SizeAllCursor
        if len(self.edges) == 1:
            return Qt.CursorShape.SizeHorCursor if self.edges & {0, 2} else Qt.CursorShape.SizeVerCursor
        falling = self.edges in (TOP_LEFT, BOTTOM_RIGHT)
        return Qt.CursorShape.SizeFDiagCursor if falling else Qt.CursorShape.SizeBDiagCursor


class AdjustTool(Tool):
    """A box is held by an edge or by its label and, if `by_inside`, anywhere within it."""

    def __init__(self, bench: Bench, view: PhotoView, boxes_layer: Layer, by_inside: bool) -> None:
        super().__init__(bench, view)
        self._layer = boxes_layer
        self._by_inside = by_inside
        self._held: tuple[Grip, QPointF] | None = None
        self._nudges: dict[int | None, Gesture] = {}
        """By the id of the box."""

    def grip_at(self, position: QPointF) -> Grip | None:
        scene = self.bench.scene
        if not scene or not self._layer.isVisible():
            return None
        boxes = sorted(scene.boxes, key=lambda box: (box.id != scene.selected_id, areas(box.rect)[0]))
        placed = [(box, self.view.to_screen.mapRect(to_qrect(box.rect))) for box in boxes]
        labels = label_areas(scene.boxes, self.view.to_screen, QRectF(self.view.rect()))
        for box, area in placed:
            edges = edges_near(area, position)
            if len(edges) < 2 and labels.get(box.id, QRectF()).contains(position):
                return Grip(box, WHOLE)
        for box, area in placed:
            if edges := edges_near(area, position):
                return Grip(box, edges)
        inside = [box for box, area in placed if self._by_inside and area.contains(position)]
        return Grip(min(inside, key=lambda box: areas(box.rect)[0]), WHOLE) if inside else None

    def cursor(self, position: QPointF) -> Qt.CursorShape | None:
        grip = self.grip_at(position)
        hovered = grip.box.id if grip else None
        if self.bench.scene and self.bench.scene.hovered_id != hovered:
            self.bench.update(hovered_id=hovered)
        return grip.cursor if grip else None

    def click(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            return False
        grip = self.grip_at(event.position())
        if grip or self._by_inside:
            self.bench.select(grip.box if grip else None)
        return grip is not None

    def begin_drag(self, position: QPointF) -> bool:
        if grip := self.grip_at(position):
            self._held = grip, self.view.to_photo(position)
            self.bench.select(grip.box)
        return grip is not None

    def drag(self, position: QPointF) -> None:
        assert self._held and self.bench.scene
        grip, start = self._held
        offset = self.view.to_photo(position) - start
        rect = shifted(grip.box.rect, grip.edges, offset.x(), offset.y(), self.bench.scene.picture)
        self.bench.update(draft=replace(grip.box, rect=rect, mask=None), clicks=())

    def end_drag(self) -> None:
        assert self._held and self.bench.scene and self.bench.scene.draft
        self._commit(self._held[0].box, self.bench.scene.draft.rect)  # A run may have replaced it meanwhile.
        self.bench.update(draft=None)

    def nudge(self, edges: Edges, across: int, down: int) -> None:
        """Move edges of the selected box by a step that is as fine as the zoom."""
        if self.bench.scene and (box := self.bench.selected):
            step = max(1, round(2 / self.view.zoom))
            rect = shifted(box.rect, edges, across * step, down * step, self.bench.scene.picture)
            self._commit(box, rect, self._nudges.setdefault(box.id, Gesture("Nudge box")))

    def _commit(self, box: Box, rect: Rect, gesture: Gesture | None = None) -> None:
        if rect != box.rect:
            self.bench.edit(box, gesture, rect=rect)
