"""Starts the window."""

import signal
import sys
import threading
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from wsolstudio.gui.collector import Collector
from wsolstudio.gui.errors import explain
from wsolstudio.gui.main_window import MainWindow
from wsolstudio.gui.theme import theme

SWITCH_SECONDS = 0.0005
"""A worker's Python loop gives way this soon. The window waits that long after many of its calls into Qt."""

SOON_NEEDED = ("workspace", "start.import_dialog", "canvas.editor", "runs.page", "disagreement.panel")
"""Modules of this package that make no widget as they are imported."""


def prepare_application() -> QApplication:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setOrganizationName("wsolstudio")
    application.setApplicationName("wsolstudio")
    application.setDesktopFileName("wsolstudio")
    application.setStyle("Fusion")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    system = "light" if application.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
    theme.apply(QSettings().value("theme", system) == "dark")
    return application


def launch(path: Path | None = None) -> int:
    """Show the window, on a project or a folder of photos, until it is closed."""
    application = prepare_application()
    sys.setswitchinterval(SWITCH_SECONDS)
    window = MainWindow()
    Collector(window)
    sys.excepthook = lambda kind, error, traceback: window.failed.emit(explain(error))
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, lambda number, frame: QTimer.singleShot(0, window.close))
    window.show()
    if path:
        window.open_path(path)
    preloading = threading.Thread(target=_preload, name="preload")
    QTimer.singleShot(200, preloading.start)
    status = application.exec()
    if preloading.is_alive():
        preloading.join()
    return status


def _preload() -> None:
    """While the user looks at the window, so that their first click does not wait for an import."""
    for module in SOON_NEEDED:
        import_module(f"wsolstudio.gui.{module}")
