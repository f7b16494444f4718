"""The view that takes edits: it tells clicks from drags, and hands each to a tool."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.layers.guides import GuidesLayer
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.view import WHEEL_NOTCH, PhotoView
from wsolstudio.gui.tools.tool import Tool

MARGIN = 20
"""Room for a label above a box at the top of the photo."""
DRAG_FROM = 6
"""A hand that moves less than this with the button down meant to click."""


class Canvas(PhotoView):
    """A drag that no tool takes pans, as does one with another button or with Space held."""

    def __init__(self, bench: Bench, layers: Sequence[Layer]) -> None:
        guides = GuidesLayer()
        super().__init__(bench.loader, [*layers, guides], MARGIN)
        self.guides = guides
        self.tools: Sequence[Tool] = ()
        self._bench = bench
        self._pressed: QPointF | None = None
        self._dragging: Tool | None = None
        self._space_held = False
        self._mouse = QPointF(-1, -1)
        bench.changed.connect(lambda: self.show_scene(bench.scene))
        bench.opened.connect(self.cancel_drag)

    def cancel_drag(self) -> None:
        self._pressed = self._held = self._dragging = None
        self._bench.update(draft=None)

    def refresh_cursor(self) -> None:
        shapes = (shape for tool in self._usable_tools() if (shape := tool.cursor(self._mouse)) is not None)
        self.viewport().setCursor(next(shapes, Qt.CursorShape.OpenHandCursor))

    def _usable_tools(self) -> Sequence[Tool]:
        return self.tools if self._bench.in_sight and not self._space_held else ()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self.cancel_drag()
        else:
            self._pressed = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        self.guides.move_to(self._mouse)
        if self._pressed is not None and (self._mouse - self._pressed).manhattanLength() >= DRAG_FROM:
            start, self._pressed = self._pressed, None
            tools = self._usable_tools() if event.buttons() == Qt.MouseButton.LeftButton else ()
            self._dragging = next((tool for tool in tools if tool.begin_drag(start)), None)
            if not self._dragging:
                self._held = start
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        if self._dragging:
            self._dragging.drag(self._mouse)
            return
        if self._held is None:
            self.refresh_cursor()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, dragging = self._pressed is not None, self._dragging
        self._pressed = self._held = self._dragging = None
        if dragging:
            dragging.end_drag()
        elif clicked and event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            any(tool.click(event) for tool in self._usable_tools())
        self.refresh_cursor()

    def wheelEvent(self, event: QWheelEvent) -> None:
        tools = () if event.modifiers() & Qt.KeyboardModifier.ControlModifier else self._usable_tools()
        if not any(tool.wheel(event.position(), event.angleDelta().y() / WHEEL_NOTCH) for tool in tools):
            super().wheelEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.guides.move_to(None)
        self._bench.update(hovered_id=None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._follow_space(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._follow_space(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False

    def _follow_space(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space:
            event.ignore()
        elif not event.isAutoRepeat():
            self._space_held = event.type() == QEvent.Type.KeyPress
            self.refresh_cursor()
