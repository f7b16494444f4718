"""Import, localize and export through the window's own dialogs, for benchmarks/speed.py. It needs no display."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from speed_tools import timed
from window_timing import pause, show_window

from wsolstudio import Settings
from wsolstudio.gui.dialogs.export import ExportDialog
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.gui.start.import_dialog import ImportDialog
from wsolstudio.gui.widgets.job_dialog import JobDialog

POLL_SECONDS = 0.02  # Any more often, and the waiting would take time from the models.


def through_window(source: Path, folder: Path, settings: Settings) -> dict[str, float]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # Off screen, Qt warns of every size hint.
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
    window = show_window()
    try:
        return {
            "import": timed(lambda: _import(window, source, folder / "project")),
            "localize": timed(lambda: _localize(window, settings)),
            "export": timed(lambda: _export(window, folder / "export")),
        }
    finally:
        window.close()


def _wait(done: Callable[[], object], dialog: JobDialog | None = None) -> None:
    while not done():
        if dialog and (problem := dialog.problem.text()):
            raise RuntimeError(problem)
        pause(POLL_SECONDS)


def _import(window: MainWindow, source: Path, project: Path) -> None:
    window.open_path(source / "photos")
    dialog = window.findChild(ImportDialog)
    _wait(dialog.confirm.isEnabled, dialog)
    dialog.choices.table.set_path(source / "tags.csv")
    dialog.choices.table.chosen.emit()
    dialog.place.set_path(project)
    _wait(dialog.confirm.isEnabled, dialog)
    dialog.confirm.click()
    _wait(lambda: window.workspace, dialog)


def _localize(window: MainWindow, settings: Settings) -> None:
    runner = window.workspace.runner
    runner.settings = settings
    runner.start()
    _wait(lambda: not runner.running)
    if not window.workspace.session.project.runs.current():
        raise RuntimeError(window.toast.text.text())


def _export(window: MainWindow, out: Path) -> None:
    dialog = ExportDialog(window, window.workspace.session)
    dialog.open()
    dialog.place.set_path(out)
    _wait(lambda: not dialog.busy, dialog)
    if not dialog.export.isEnabled():
        raise RuntimeError(dialog.problem.text() or dialog.details.text())
    dialog.export.click()
    _wait(dialog.outcome.text, dialog)
