"""Many small jobs, done one after another on one thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from wsolstudio.core.errors import Cancelled
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.errors import explain
from wsolstudio.gui.session import Session
from wsolstudio.gui.worker import Job


@dataclass(frozen=True)
class Errand:
    job: Job
    on_done: Callable[[Any], object]
    on_failure: Callable[[str], object]


class Lane(QObject):
    """Answers arrive on the window's thread, in the order of asking."""

    progressed = Signal(object)
    _ended = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[Errand] = deque()
        self._running: Errand | None = None
        self._monitor = Monitor(self.progressed.emit)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        session.closing.connect(self._stop)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def add(self, job: Job, on_done: Callable[[Any], object], on_failure: Callable[[str], object]) -> None:
        self._waiting.append(Errand(job, on_done, on_failure))
        self._start_next()

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def _stop(self) -> None:
        self.drop_waiting()
        self._monitor.cancel()
        self._thread.shutdown()

    def _start_next(self) -> None:
        if self._waiting and not self._running and not self._session.closed:
            self._running = self._waiting.popleft()
            self._thread.submit(self._running.job, self._monitor).add_done_callback(self._announce)

    def _announce(self, future: Future[object]) -> None:
        if isValid(self):  # The window may have gone while the job ran.
            self._ended.emit(future)

    def _deliver(self, future: Future[object]) -> None:
        if not self._running or self._session.closed:
            return
        try:
            if (error := future.exception()) is None:
                self._running.on_done(future.result())
            elif not isinstance(error, Cancelled):
                self._running.on_failure(explain(error))
        finally:
            self._running = None
            self._start_next()
