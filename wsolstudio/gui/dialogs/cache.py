"""Shows the cache, and clears it."""

from PySide6.QtWidgets import QWidget

from wsolstudio.core.progress import Monitor
from wsolstudio.gui.text import label, size
from wsolstudio.gui.widgets.figures import Figures
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import STRETCH, button
from wsolstudio.workflows.cache import CacheUsage, cache_usage, clear_cache

ABOUT = (
    "The cache holds thumbnails and what the models made of each photo, so that a second run is quick. "
    "Clearing it loses no tag, box or edit."
)


class CacheDialog(JobDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Cache")
        self.figures, self.folder = Figures("in use", "at most"), OneLine(kind="muted")
        self.clear = button("Clear the cache", lambda: self.work("Clearing", _clear, self._present), "broom")
        self.arrange(label(ABOUT, wrap=True), self.figures, self.folder, STRETCH, buttons=(self.clear,))
        self.resize(520, 290)
        self.work("Measuring", lambda monitor: cache_usage(), self._present)

    def update_controls(self) -> None:
        self.clear.setEnabled(not self.busy)

    def _present(self, usage: CacheUsage) -> None:
        self.figures.show_figures({"in use": size(usage.size_bytes), "at most": size(usage.limit_bytes)})
        self.folder.setText(str(usage.folder))


def _clear(monitor: Monitor) -> CacheUsage:
    clear_cache()
    return cache_usage()
