"""The window's one run at a time, and the settings of the next."""

import json
from collections import defaultdict
from dataclasses import asdict, replace

from PySide6.QtCore import QObject, QSettings, Signal

from wsolstudio.core.progress import Monitor, Progress
from wsolstudio.core.records import Run
from wsolstudio.core.run import Estimate, Settings
from wsolstudio.core.wording import counted
from wsolstudio.gui import jobs
from wsolstudio.gui.session import Session
from wsolstudio.gui.start.places import setting_for
from wsolstudio.gui.text import duration
from wsolstudio.gui.worker import Worker

TRIAL_PHOTOS = 200


class Runner(QObject):
    began = Signal()
    changed = Signal()
    """A run began or ended."""
    progressed = Signal(object)
    noted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._process = session.model_process()
        self._worker: Worker | None = None
        self._stopping = False
        self._unfinished = setting_for("unfinished", session.project.folder)
        self.settings = replace(self._last_settings(), device="auto")  # The last device may be gone.
        self.curves: dict[str, list[float]] = defaultdict(list)
        self.notes: list[str] = []

    @property
    def running(self) -> bool:
        return self._worker is not None

    def estimate(self, settings: Settings, monitor: Monitor) -> Estimate:
        """For a worker. It also loads the models' libraries, which a run then need not wait for."""
        return self._process.call(jobs.estimate, monitor, settings)

    def devices(self, monitor: Monitor) -> list[str]:
        """Those that this machine has. For a worker."""
        return self._process.call(jobs.devices, monitor)

    def start(self, trial: bool = False) -> None:
        if self._worker:
            return
        settings, sample = self.settings, TRIAL_PHOTOS if trial else None
        QSettings().setValue(self._unfinished, json.dumps(asdict(settings)))
        self.curves.clear()
        self.notes.clear()
        self._stopping = False
        self._worker = worker = self._session.start(
            lambda monitor: self._process.call(jobs.localize, monitor, settings, sample), self._succeed
        )
        self._session.early.follow(worker.monitor)
        worker.progressed.connect(self._follow)
        worker.noted.connect(self._note)
        worker.cancelled.connect(self._report_cancelled)
        worker.finished.connect(self._finish)
        self.began.emit()
        self.changed.emit()
        self.progressed.emit(Progress("Starting", 0, 0))

    def cancel(self) -> None:
        if self._worker:
            self._stopping = True
            self._worker.cancel()
            self._session.early.drop()
            self.progressed.emit(Progress("Stopping", 0, 0))

    def _last_settings(self) -> Settings:
        """A run that was cut short counts too, so that the next goes on from what it left in the cache."""
        if unfinished := QSettings().value(self._unfinished):
            return Settings(**json.loads(str(unfinished)))
        last = self._session.project.runs.current()
        return last.settings if last else Settings()

    def _follow(self, progress: Progress) -> None:
        for name, value in progress.figures.items():
            self.curves[name].append(value)
        if not self._stopping:
            self.progressed.emit(progress)

    def _note(self, note: str) -> None:
        self.notes.append(note)
        self.noted.emit(note)

    def _report_cancelled(self) -> None:
        self._session.say("The run was cancelled. The next one goes on from the photos already read.")

    def _succeed(self, run: Run) -> None:
        session = self._session
        QSettings().remove(self._unfinished)
        found = f"{counted(run.box_count, 'box', 'boxes')} in {counted(run.photo_count, 'photo')}"
        notes = f" The Runs page has {counted(len(self.notes), 'note')} on it." if self.notes else ""
        session.say(f"Found {found}, in {duration(run.seconds)}.{notes}")
        session.run_finished.emit()

    def _finish(self) -> None:
        self._worker = None
        self._session.early.drop()
        self.changed.emit()
