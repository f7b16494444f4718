"""Starts a real window and times it, for the benchmarks of the window."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from wsolstudio.gui.app import SWITCH_SECONDS, prepare_application
from wsolstudio.gui.collector import Collector
from wsolstudio.gui.main_window import MainWindow

STARTS = 3

START = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from wsolstudio.cli import main
from wsolstudio.gui.app import prepare_application

def leave_once_usable():
    for window in application.topLevelWidgets():
        if window.inherits("QMainWindow") and window.windowHandle() and window.windowHandle().isExposed():
            benches = [widget.bench for widget in window.findChildren(QWidget) if type(widget).__name__ == "Editor"]
            if all(bench.loader.pixels.levels for bench in benches):
                window.repaint()
                os._exit(0)

application = prepare_application()
timer = QTimer(interval=20, timeout=leave_once_usable)
timer.start()
main()
sys.exit("The window never showed.")
"""


def report(measure: str, figure: str, target: str, met: bool | None) -> None:
    print(f"{measure:<70}{figure:>9}   {target:<12}{'' if met is None else 'met' if met else 'MISSED'}", flush=True)


def report_time(measure: str, seconds: float, limit: float | None = None) -> None:
    target, met = (f"< {limit * 1000:,.0f} ms", bool(seconds < limit)) if limit else ("", None)
    report(measure, f"{seconds * 1000:,.0f} ms", target, met)


def report_median(measure: str, seconds: ArrayLike) -> None:
    report_time(f"{measure}, median", float(np.median(seconds)))


def pause(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        pause(0.001)


def time_until(act: Callable[[], object], done: Callable[[], object]) -> float:
    """Including the painting of the result."""
    started = time.perf_counter()
    act()
    wait_until(done)
    QApplication.processEvents()
    return time.perf_counter() - started


def longest_stall(act: Callable[[], object]) -> float:
    """The longest that the event loop did not turn."""
    beats = [time.perf_counter()]
    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: beats.append(time.perf_counter()))
    pulse.start()
    act()
    pulse.stop()
    return float(np.diff([*beats, time.perf_counter()]).max())


def start_empty(scratch: Path) -> None:
    """Keep the cache and the settings in `scratch`."""
    os.environ.update(WSOLSTUDIO_CACHE=str(scratch / "cache"), XDG_CONFIG_HOME=str(scratch / "settings"))


def show_window() -> MainWindow:
    """Set up as the program does it."""
    prepare_application()
    sys.setswitchinterval(SWITCH_SECONDS)
    window = MainWindow()
    Collector(window)
    window.resize(1366, 768)
    window.show()
    wait_until(window.windowHandle().isExposed)
    window.activateWindow()
    wait_until(window.isActiveWindow)
    return window


def measure_start(what: str, scratch: Path, *path: Path) -> None:
    """An installed program has its bytecode. The first start makes it, and is not counted."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}

    def once() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", START, *path], check=True, env=environment)
        return time.perf_counter() - started

    seconds = [once() for _ in range(1 + STARTS)][1:]
    report_time(f"Start to a usable window, {what}", float(np.median(seconds)), 1.5)
