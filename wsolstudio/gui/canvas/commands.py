"""The editor's keys, and the bar of buttons for those that are used most."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from wsolstudio.gui.actions import tool_button
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.canvas import Canvas
from wsolstudio.gui.canvas.keys import ARROWS, Keys
from wsolstudio.gui.canvas.parts import enter_button, rule
from wsolstudio.gui.canvas.scene import VIEW_COUNT
from wsolstudio.gui.canvas.view import ZOOM_STEP
from wsolstudio.gui.review.decisions import Decisions
from wsolstudio.gui.tools.adjust import BOTTOM_RIGHT, TOP_LEFT, WHOLE
from wsolstudio.gui.tools.toolbox import Toolbox

REVIEW, BOXES, CANVAS = "Review", "Boxes", "Canvas"
NUDGES = (
    ("Shift", WHOLE, "Move the box"),
    ("Alt", BOTTOM_RIGHT, "Move its right and bottom edges"),
    ("Alt+Shift", TOP_LEFT, "Move its left and top edges"),
)


class CommandBar(QFrame):
    def __init__(self, bench: Bench, canvas: Canvas, tools: Toolbox, keys: Keys) -> None:
        super().__init__()
        self.setProperty("kind", "bar")
        self._bench = bench
        self._for_a_box: list[QAction] = []
        self._for_a_photo: list[QAction] = []
        self._worded: list[QToolButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(8, 5, 8, 5)
        self._row.setSpacing(4)
        decisions = Decisions(bench)

        self._show(*tools.add_modes(keys, BOXES))
        self._row.addWidget(rule())
        self._add_box_commands(keys, decisions, tools)
        self._row.addStretch()
        self._add_photo_commands(keys, decisions)
        self._add_shaping(keys, tools)
        self._add_looking(keys, canvas)
        self._width_with_words = self.sizeHint().width()
        bench.changed.connect(self._refresh)
        bench.loader.arrived.connect(self._refresh)

    def _show(self, *actions: QAction) -> None:
        for action in actions:
            self._worded.append(tool_button(action, with_text=True))
            self._row.addWidget(self._worded[-1])

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the buttons give up their words."""
        style = Qt.ToolButtonStyle
        wanted = style.ToolButtonTextBesideIcon if self.width() >= self._width_with_words else style.ToolButtonIconOnly
        for button in self._worded:
            button.setToolButtonStyle(wanted)

    def _add_box_commands(self, keys: Keys, decisions: Decisions, tools: Toolbox) -> None:
        self._for_a_box = [
            keys.add(REVIEW, "Accept the box", "A", decisions.accept, "check", short="Accept"),
            keys.add(REVIEW, "Reject the box", ("X", "Del", "Backspace"), decisions.reject, "close", short="Reject"),
            keys.add(BOXES, "Change the box's tag", "T", tools.retag, "tag-outline", short="Retag"),
            keys.add(BOXES, "Outline the box as a mask", "O", tools.outline.by_sam, "lasso", short="Mask"),
        ]
        self._show(*self._for_a_box)
        keys.add(BOXES, "Outline it by GrabCut", "G", tools.outline.by_grabcut)
        keys.add(BOXES, "Mark the box as difficult", "Shift+D", decisions.toggle_difficult)
        keys.add(BOXES, "Mark the box as a crowd", "Shift+C", decisions.toggle_crowd)
        for view in range(VIEW_COUNT):
            keys.add(REVIEW, f"Take the box of view {view + 1}", str(view + 1), partial(decisions.take_view, view))
        self.drop_tag = keys.add(
            REVIEW, "Remove a tag that has no box", "R", decisions.drop_tag, "tag-minus-outline", short="Remove tag"
        )
        self._show(self.drop_tag)
        keys.add(REVIEW, "Next box", "Down", partial(self._bench.select_beside, 1), repeats=True)
        keys.add(REVIEW, "Previous box", "Up", partial(self._bench.select_beside, -1), repeats=True)

    def _add_photo_commands(self, keys: Keys, decisions: Decisions) -> None:
        session = self._bench.session
        empty = keys.add(REVIEW, "Mark the photo as empty", "E", decisions.mark_empty, "cancel", short="Empty")
        self._show(empty)
        self._row.addWidget(rule())
        for step in keys.add_photo_steps(REVIEW):
            self._row.addWidget(tool_button(step))
        doubtful = keys.add(
            REVIEW, "Next doubtful photo", "N", session.next_doubtful, "skip-next", short="Next doubtful"
        )
        self._show(doubtful)
        finish = keys.add(REVIEW, "Accept the whole photo and go on", ("Return", "Enter"), decisions.accept_photo)
        self._for_a_photo += [empty, finish]
        self.finish = enter_button(finish, "Accept photo")
        self._row.addSpacing(6)
        self._row.addWidget(self.finish)

    def _add_shaping(self, keys: Keys, tools: Toolbox) -> None:
        keys.add(BOXES, "Toward the whole", "W", partial(tools.point.step, 1))
        keys.add(BOXES, "Toward a part", "Q", partial(tools.point.step, -1))
        self._for_a_photo.append(keys.add(BOXES, "Insert a box in the middle", "I", tools.draw.draw_in_middle))
        keys.add(BOXES, "Let go of the box, or cancel a drag", "Esc", tools.let_go)
        for modifiers, edges, text in NUDGES:
            for arrow, offset in ARROWS.items():
                keys.add_unlisted(f"{modifiers}+{arrow}", partial(tools.adjust.nudge, edges, *offset))
            self._bench.session.actions.describe(BOXES, text, f"{modifiers}+Arrows")
        self._bench.session.actions.describe(BOXES, "Add or remove a region", "Shift+Click")

    def _add_looking(self, keys: Keys, canvas: Canvas) -> None:
        keys.add(CANVAS, "Zoom in", ("+", "="), partial(canvas.zoom_by, ZOOM_STEP), repeats=True)
        keys.add(CANVAS, "Zoom out", "-", partial(canvas.zoom_by, 1 / ZOOM_STEP), repeats=True)
        keys.add(CANVAS, "Fit the photo", "F", canvas.fit)
        keys.add(CANVAS, "Zoom to the box", "Z", canvas.zoom_to_selected)
        keys.add(CANVAS, "Actual pixels", "0", canvas.zoom_to_actual_pixels)
        self._bench.session.actions.describe(CANVAS, "Zoom", "Wheel")
        self._bench.session.actions.describe(CANVAS, "Pan", "Right-drag or Space+Drag")

    def _refresh(self) -> None:
        for action in self._for_a_photo:
            action.setEnabled(self._bench.in_sight)
        self.finish.setEnabled(self._bench.in_sight)
        self.drop_tag.setEnabled(self._bench.in_sight and isinstance(self._bench.entry, str))
        for action in self._for_a_box:
            action.setEnabled(self._bench.in_sight and self._bench.selected is not None)
