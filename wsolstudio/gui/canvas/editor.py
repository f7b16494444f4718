"""Places the canvas, its commands and its side panel."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.canvas import Canvas
from wsolstudio.gui.canvas.commands import CommandBar
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.layers.stack import Stack
from wsolstudio.gui.canvas.side_panel import SidePanel
from wsolstudio.gui.canvas.stage import Stage
from wsolstudio.gui.canvas.status_line import StatusLine
from wsolstudio.gui.session import Session
from wsolstudio.gui.tools.toolbox import Toolbox
from wsolstudio.gui.widgets.parts import column, row


class Editor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        keys = Keys(session, self)
        self.bench, self.stack = Bench(session, self), Stack()
        self.canvas = Canvas(self.bench, self.stack.bottom_first)
        self.tools = Toolbox(self.bench, self.canvas, self.stack.boxes)
        self.stage = Stage(self.bench, self.canvas, self.canvas)
        self.commands = CommandBar(self.bench, self.canvas, self.tools, keys)
        self.side = SidePanel(self.bench, self.stack, keys)
        self.status = StatusLine(self.bench, self.canvas, self.tools)
        middle = row((column((self.stage, 1), self.status, spacing=0), 1), self.side, spacing=0)
        self.setLayout(column(self.commands, (middle, 1), spacing=0))
        self.setFocusProxy(self.canvas)

    def showEvent(self, event: QShowEvent) -> None:
        session = self.bench.session
        wanted, session.wanted_box = session.wanted_box, None
        for box in self.bench.photo.boxes if self.bench.photo else ():
            if box.id == wanted:
                self.bench.select(box)
