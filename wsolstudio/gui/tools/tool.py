"""What all tools share."""

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.view import PhotoView


class Tool(QObject):
    """The canvas offers each gesture to its tools in turn, until one takes it. Positions are on the screen."""

    def __init__(self, bench: Bench, view: PhotoView) -> None:
        super().__init__(bench)
        self.bench = bench
        self.view = view

    def cursor(self, position: QPointF) -> Qt.CursorShape | None:
        return None

    def click(self, event: QMouseEvent) -> bool:
        return False

    def wheel(self, position: QPointF, notches: float) -> bool:
        return False

    def begin_drag(self, position: QPointF) -> bool:
        return False

    def drag(self, position: QPointF) -> None:
        """Show where the drag leads, as the scene's draft."""

    def end_drag(self) -> None:
        """Commit the draft."""
