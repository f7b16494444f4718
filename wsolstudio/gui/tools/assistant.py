"""The models behind the tools, which study a photo while the person is still looking at it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from wsolstudio.core.progress import Monitor, Progress
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.lane import Lane
from wsolstudio.gui.tools import model_jobs

DWELL_MS = 200
"""A photo that is only leafed past is not worth the models' time."""


class Assistant(QObject):
    changed = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.awaited = 0
        """How many answers the person is waiting for."""
        self.progress: Progress | None = None
        """Of a download."""
        self.problem = ""
        self.ready = False
        """For the open photo."""
        self.loaded = False
        """The first answer takes much longer than the others."""
        self._bench = bench
        self._wanted = False
        self._process = bench.session.model_process()
        self._lane = Lane(bench.session, self)
        self._lane.progressed.connect(self._show_progress)
        self._dwell = QTimer(self, singleShot=True)
        self._dwell.timeout.connect(self._prepare)
        bench.opened.connect(self._begin_photo)
        bench.session.run_finished.connect(self._begin_photo)

    def look_ahead(self, wanted: bool) -> None:
        """Whether each photo is prepared for clicks as it opens."""
        self._wanted = wanted
        self._dwell.start(DWELL_MS)

    def ask(self, job: Callable[..., object], *arguments: object, on_done: Callable[[Any], object]) -> None:
        def succeed(answer: object) -> None:
            self.awaited -= 1
            self._settle("")
            on_done(answer)

        def fail(problem: str) -> None:
            self.awaited -= 1
            self._settle(problem)
            self._bench.update(clicks=())
            self._bench.session.warn(problem)

        self.awaited += 1
        self._lane.add(self._call(job, *arguments), succeed, fail)
        self.changed.emit()

    def _begin_photo(self) -> None:
        self.ready = False
        if self.loaded:  # Otherwise the models could not be had, and only a click tries them again.
            self.problem = ""
        self._dwell.start(DWELL_MS)
        self.changed.emit()

    def _prepare(self) -> None:
        photo = self._bench.photo
        if not photo or not self._wanted or self.ready or self.problem or not self._bench.in_sight:
            return
        if self._lane.busy:  # Do not queue up photos that will have been left by their turn.
            self._dwell.start(DWELL_MS // 4)
            return

        def succeed(_: None) -> None:
            self.ready = self._bench.photo is not None and self._bench.photo.id == photo.id
            self._settle("")

        job = model_jobs.prepare if self.loaded else model_jobs.warm_up
        self._lane.add(self._call(job, photo), succeed, self._settle)

    def _call(self, job: Callable[..., object], *arguments: object) -> Callable[[Monitor], object]:
        device = self._bench.session.device
        return lambda monitor: self._process.call(job, monitor, device, *arguments)

    def _show_progress(self, progress: Progress) -> None:
        self.progress = progress if progress.total else None
        self.changed.emit()

    def _settle(self, problem: str) -> None:
        self.progress, self.problem = None, problem
        self.loaded |= not problem
        self.changed.emit()
