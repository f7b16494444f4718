"""The runs so far."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem

from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import Run
from wsolstudio.gui.runs.comparison import ComparisonDialog
from wsolstudio.gui.runs.setup import name_of
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import duration, label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import STRETCH, button, column, row, table


class RunHistory(LivePanel):
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "card")
        self._runs: Sequence[Run] = ()
        self.view = table("Run", "Started", "Method", "Photos", "Boxes", "Doubt", "Agreement", "Took", stretch=2)
        self.view.header().setMinimumSectionSize(68)
        self.view.itemSelectionChanged.connect(self._follow_selection)
        self.compare = button("Compare with the current run", self._compare, "compare", tip="Select an earlier run")
        self.view.itemDoubleClicked.connect(lambda: self.compare.click())
        self.content = OrEmpty(self.view, "history")
        self.setLayout(column(row(label("Runs", "heading"), STRETCH, self.compare), self.content, margin=14))

    @property
    def selected(self) -> Run | None:
        return next((self._runs[self.view.indexOfTopLevelItem(item)] for item in self.view.selectedItems()), None)

    def read(self, monitor: Monitor) -> Sequence[Run]:
        return self.session.project.runs.all()

    def present(self, runs: Sequence[Run]) -> None:
        if not runs:
            self.content.show_empty("No run yet", "Each run is listed here, and can be compared with the current one.")
        elif runs != self._runs:
            self.view.clear()
            self._runs = runs
            items = [QTreeWidgetItem(self.view, _cells(run)) for run in runs]
            self.view.setCurrentItem(items[0])
            self.content.show_content()
        self._follow_selection()

    def _follow_selection(self) -> None:
        run = self.selected
        self.compare.setEnabled(run is not None and run.has_boxes and not run.current)
        self.chosen.emit(run)

    def _compare(self) -> None:
        if self.selected:
            ComparisonDialog(self, self.session, self.selected).open()


def _cells(run: Run) -> list[str]:
    settings = run.settings
    method = (name_of(settings.method), settings.quality, settings.backbone, settings.proposals, run.trial and "trial")
    return [
        f"{run.id} (current)" if run.current else str(run.id),
        f"{run.started.astimezone():%d %b, %H:%M}",
        ", ".join(part for part in method if part),
        f"{run.photo_count:,}",
        f"{run.box_count:,}",
        f"{run.mean_doubt:.0%}",
        "" if run.mean_agreement is None else f"{run.mean_agreement:.0%}",
        duration(run.seconds),
    ]
