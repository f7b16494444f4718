"""A dialog that runs jobs, one at a time, and shows their progress and their errors in itself."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.parts import STRETCH, Item, button, column, row
from wsolstudio.gui.widgets.progress_line import ProgressLine
from wsolstudio.gui.worker import Job, Worker

MOST_NOTES = 2000


def notes_box() -> QPlainTextEdit:
    """Hidden until it has something to say."""
    notes = QPlainTextEdit(readOnly=True, maximumBlockCount=MOST_NOTES)
    notes.setProperty("kind", "notes")
    notes.setFixedHeight(84)
    notes.textChanged.connect(lambda: notes.setHidden(notes.document().isEmpty()))
    notes.hide()
    return notes


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.progress, self.problem, self.notes = ProgressLine(), label(kind="warning", wrap=True), notes_box()
        self.close_button = button("Close", self.reject)
        self.progress.hide()
        self.problem.hide()
        self._worker: Worker | None = None
        self._next: Callable[[], object] | None = None

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def arrange(self, *items: Item, buttons: tuple[QPushButton, ...] = ()) -> None:
        heading = label(self.windowTitle(), "title")
        footer = row((self.progress, 8), STRETCH, self.close_button, *buttons)
        self.setLayout(column(heading, *items, self.notes, self.problem, footer, margin=20, spacing=12))

    def open(self) -> None:
        self.resize(self.size().boundedTo(self.screen().availableSize() * 0.92))
        super().open()

    def work(self, stage: str, job: Job, on_done: Callable[[Any], object]) -> None:
        """It replaces the job that is under way."""
        if self._worker:
            self._after_cancelling(partial(self.work, stage, job, on_done))
            return
        self.complain("")
        self.progress.wait(stage)
        self.progress.show()
        self._worker = worker = Worker(job, self)
        worker.progressed.connect(self.progress.follow)
        worker.noted.connect(self.note)
        worker.succeeded.connect(lambda result: self._next or on_done(result))
        worker.failed.connect(self.complain)
        worker.finished.connect(self._finish)
        worker.start()
        self.update_controls()

    def note(self, text: str) -> None:
        self.notes.appendPlainText(text)

    def complain(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def update_controls(self) -> None:
        """Called when a job starts or ends."""

    def done(self, result: int) -> None:
        if self._worker:
            self.progress.wait("Stopping")
            self._after_cancelling(partial(self.done, result))
        else:
            super().done(result)

    def stop(self) -> None:
        """Wait for the job to stop, as the window closes."""
        if self._worker:
            self._after_cancelling(self.reject)
            self._worker.wait()

    def _after_cancelling(self, then: Callable[[], object]) -> None:
        assert self._worker
        self._next = then
        self._worker.cancel()

    def _finish(self) -> None:
        assert self._worker
        self._worker.wait()
        self._worker, then, self._next = None, self._next, None
        self.progress.hide()
        self.update_controls()
        if then:
            then()
