"""The tools, and the three modes that combine them."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.canvas import Canvas
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.tools.adjust import AdjustTool
from wsolstudio.gui.tools.assistant import Assistant
from wsolstudio.gui.tools.draw import DrawTool
from wsolstudio.gui.tools.outline import OutlineTool
from wsolstudio.gui.tools.point import PointTool
from wsolstudio.gui.tools.tag_choice import TagChoice
from wsolstudio.gui.tools.tool import Tool


@dataclass(frozen=True)
class Mode:
    name: str
    key: str
    icon: str
    hint: str
    tools: tuple[Tool, ...]


class Toolbox(QObject):
    mode_changed = Signal()

    def __init__(self, bench: Bench, canvas: Canvas, boxes_layer: Layer) -> None:
        super().__init__(bench)
        self._bench = bench
        self._canvas = canvas
        self.assistant = Assistant(bench)
        self.assistant.changed.connect(canvas.refresh_cursor)
        self.point = PointTool(bench, canvas, self.assistant)
        self.draw = DrawTool(bench, canvas)
        self.adjust = AdjustTool(bench, canvas, boxes_layer, by_inside=False)
        self.outline = OutlineTool(bench, self.assistant)
        self.modes = (
            Mode(
                "Click",
                "C",
                "cursor-default-click-outline",
                "Click an object to box it, or drag to draw. Hold a box by its label or an edge.",
                (self.adjust, self.point, self.draw),
            ),
            Mode("Draw", "D", "vector-rectangle", "Drag to draw, even over other boxes.", (self.draw,)),
            Mode(
                "Select",
                "S",
                "cursor-default-outline",
                "Click in a box to select it, and drag to move it. Drag elsewhere to pan.",
                (AdjustTool(bench, canvas, boxes_layer, by_inside=True),),
            ),
        )
        self._use(self.modes[0])

    def add_modes(self, keys: Keys, group: str) -> list[QAction]:
        switches = QActionGroup(self)
        for mode in self.modes:
            use, chosen = partial(self._use, mode), mode is self.mode
            switches.addAction(keys.add(group, f"{mode.name} tool", mode.key, use, mode.icon, chosen, short=mode.name))
        return switches.actions()

    def retag(self) -> None:
        if (photo := self._bench.photo) and (box := self._bench.selected):
            TagChoice(self._bench, self._canvas).ask(
                photo, box.rect, lambda tag: self._bench.edit(box, tag=tag), box.tag
            )

    def let_go(self) -> None:
        if self._bench.scene and self._bench.scene.draft:
            self._canvas.cancel_drag()
        else:
            self._bench.select(None)

    def _use(self, mode: Mode) -> None:
        self.mode = mode
        self._canvas.tools = mode.tools
        self._canvas.guides.setVisible(mode.tools == (self.draw,))
        self._bench.update(clicks=(), hovered_id=None)
        self._canvas.refresh_cursor()
        self.assistant.look_ahead(self.point in mode.tools)
        self.mode_changed.emit()
