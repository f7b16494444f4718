"""The curves of the run that is under way, or of one that was chosen."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from wsolstudio.core.progress import Progress
from wsolstudio.core.records import Run
from wsolstudio.gui.runs.curve import Curve
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.job_dialog import MOST_NOTES, notes_box
from wsolstudio.gui.widgets.parts import column, frame, row


class Training(QFrame):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self.setProperty("kind", "card")
        self.heading, self.notes = label(kind="heading"), notes_box()
        self.curves = {"loss": Curve("accent"), "agreement": Curve("good", (0, 1))}
        titles = {"loss": "Loss", "agreement": "Agreement between the views"}
        self._plots = {name: frame("", column(label(titles[name], "muted"), self.curves[name])) for name in titles}
        plots = frame("", row(*((plot, 1) for plot in self._plots.values()), spacing=16))
        self.content = OrEmpty(plots, "chart-line")
        self.setLayout(column(self.heading, (self.content, 1), self.notes, margin=14))
        self.notes.setPlainText("\n".join(runner.notes[-MOST_NOTES:]))
        runner.noted.connect(self.notes.appendPlainText)
        runner.began.connect(self._begin)
        runner.progressed.connect(self._follow)
        self.show_run(None)

    def show_run(self, run: Run | None) -> None:
        if self._runner.running:
            self._plot("This run", self._runner.curves)
        else:
            self._plot(f"Training of run {run.id}" if run else "Training", run.curves if run else {})

    def showEvent(self, event: QShowEvent) -> None:
        if self._runner.running:
            self.show_run(None)

    def _begin(self) -> None:
        self.notes.clear()
        self.show_run(None)

    def _follow(self, progress: Progress) -> None:
        if progress.figures and self.isVisible():
            self.show_run(None)

    def _plot(self, heading: str, curves: Mapping[str, Sequence[float]]) -> None:
        self.heading.setText(heading)
        for name, curve in self.curves.items():
            curve.show_values(curves.get(name, ()))
            self._plots[name].setVisible(bool(curves.get(name)))
        if any(curves.values()):
            self.content.show_content()
        else:
            self.content.show_empty("No curves yet", "A run first reads the photos. Its curves grow here as it trains.")
