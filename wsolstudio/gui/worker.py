"""Runs a job off the window's thread."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from wsolstudio.core.errors import Cancelled
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.errors import explain

STACK_BYTES = 8 * 2**20  # macOS gives a thread 512 KB, which the model libraries overflow.

Job = Callable[[Monitor], object]


class Worker(QThread):
    """Ends with exactly one of `succeeded`, `failed` and `cancelled`, and then `finished`."""

    progressed = Signal(object)
    noted = Signal(str)
    succeeded = Signal(object)
    failed = Signal(str)
    cancelled = Signal()

    def __init__(self, job: Job, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.setStackSize(STACK_BYTES)
        self._job = job
        self.monitor = Monitor(self.progressed.emit, self.noted.emit)
        # The job waits for the event loop's next turn, so that whoever starts it can still connect to its signals.
        self._released = threading.Event()
        QTimer.singleShot(0, self, self._release)

    def cancel(self) -> None:
        self.monitor.cancel()
        self._release()

    def _release(self) -> None:
        self._released.set()

    def run(self) -> None:
        self._released.wait()
        try:
            result = self._job(self.monitor)
        except Cancelled:
            self.cancelled.emit()
        except Exception as error:
            self.failed.emit(explain(error))
        else:
            self.succeeded.emit(result)
