"""Drawing a box by hand."""

from PySide6.QtCore import QPointF, QRectF, Qt

from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.geometry import clip
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.view import PhotoView
from wsolstudio.gui.tools.adjust import SMALLEST_SIDE
from wsolstudio.gui.tools.tag_choice import TagChoice
from wsolstudio.gui.tools.tool import Tool


class DrawTool(Tool):
    def __init__(self, bench: Bench, view: PhotoView) -> None:
        super().__init__(bench, view)
        self._tags = TagChoice(bench, view)
        self._start = QPointF()

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def begin_drag(self, position: QPointF) -> bool:
        self._start = self.view.to_photo(position)
        return True

    def drag(self, position: QPointF) -> None:
        rect = self._between(self._start, self.view.to_photo(position))
        tag = self._tags.guess(rect) if self._is_large_enough(rect) else None
        self.bench.update(draft=Box(tag or "", rect, state=BoxState.DRAWN))

    def end_drag(self) -> None:
        assert self.bench.scene and self.bench.scene.draft
        rect = self.bench.scene.draft.rect
        self.bench.update(draft=None)
        self._draw(rect)

    def draw_in_middle(self) -> None:
        """For the keyboard: a box to be moved and resized into place."""
        if scene := self.bench.scene:
            area = self.view.in_sight & QRectF(0, 0, scene.picture.width, scene.picture.height)
            inset = QPointF(area.width(), area.height()) / 3
            self._draw(self._between(area.topLeft() + inset, area.bottomRight() - inset))

    def _between(self, first: QPointF, second: QPointF) -> Rect:
        assert self.bench.scene
        picture = self.bench.scene.picture
        return clip((first.x(), first.y(), second.x(), second.y()), picture.width, picture.height)

    def _is_large_enough(self, rect: Rect) -> bool:
        return min(rect[2] - rect[0], rect[3] - rect[1]) >= SMALLEST_SIDE

    def _draw(self, rect: Rect) -> None:
        if (photo := self.bench.photo) and self._is_large_enough(rect):
            guess = self._tags.guess(rect)
            self._tags.settle(photo, guess, rect, lambda tag: self.bench.select(self.bench.draw(photo, tag, rect)))
