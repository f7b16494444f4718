"""Below the canvas: what to do next, the scores under the mouse, and the zoom."""

from PySide6.QtWidgets import QFrame, QProgressBar

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.canvas import Canvas
from wsolstudio.gui.canvas.paint import short
from wsolstudio.gui.text import label, tooltip
from wsolstudio.gui.tools.toolbox import Toolbox
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import row


class StatusLine(QFrame):
    def __init__(self, bench: Bench, canvas: Canvas, tools: Toolbox) -> None:
        super().__init__()
        self.setProperty("kind", "panel")
        self._bench = bench
        self._tools = tools
        self.words, self.download, zoom = OneLine(kind="muted"), QProgressBar(textVisible=False), label(kind="muted")
        self.download.setFixedWidth(140)
        line = row((self.words, 1), self.download, zoom, spacing=12)
        line.setContentsMargins(10, 4, 10, 4)
        self.setLayout(line)
        canvas.moved.connect(lambda: zoom.setText(f"{canvas.magnification:.0%}"))
        for signal in bench.changed, bench.loader.arrived, tools.mode_changed, tools.assistant.changed:
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.words.setText(self._advice())
        self.words.setToolTip(tooltip(self.words.text()))
        progress = self._tools.assistant.progress
        self.download.setVisible(progress is not None)
        if progress:
            self.download.setRange(0, progress.total)
            self.download.setValue(progress.done)

    def _advice(self) -> str:
        assistant, attempt, photo = self._tools.assistant, self._tools.point.attempt, self._bench.photo
        if not self._bench.in_sight:
            return ""
        if progress := assistant.progress:
            return f"{progress.stage}: {progress.done} of {progress.total}. Meanwhile, drag to draw."
        if assistant.awaited and not assistant.ready:
            return (
                "Studying the photo…" if assistant.loaded else "Loading the model for clicks. Yours will be answered…"
            )
        if attempt and attempt.box:
            choice = f"Shape {attempt.chosen + 1} of {len(attempt.choices)}"
            return f"{choice}: the wheel, or Q and W, step from part to whole. Shift-click adds or removes a region."
        if self._bench.has_early_boxes:
            return "Dashed boxes can be accepted when the run ends. Or click an object to box it now."
        if photo and photo.doubt is not None and isinstance(tag := self._bench.entry, str):
            return f"“{short(tag)}” has no box. Click it or drag around it, or press R if it is not there."
        if assistant.problem and self._tools.point in self._tools.mode.tools:
            return f"Drag to draw. {assistant.problem}"
        if (
            self._bench.selected
            and not self._bench.selected.state.confirmed
            and self._tools.mode is self._tools.modes[0]
        ):
            views = ", 1 2 3 take a view's box" if self._bench.scene and self._bench.scene.rounds else ""
            return f"A accepts the box, X rejects it{views}. Or click the object to box it afresh."
        return self._tools.mode.hint
