"""A dialog that shows one job's progress, and closes when it is done."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import STRETCH
from wsolstudio.gui.worker import Job


class ErrandDialog(JobDialog):
    """It stays open if the job fails or leaves notes."""

    def __init__(self, parent: QWidget, title: str, job: Job, on_done: Callable[[Any], object]) -> None:
        super().__init__(parent, title)
        self._on_done = on_done
        self.arrange(STRETCH)
        self.resize(520, 110)
        self.work("Starting", job, self._succeed)

    def update_controls(self) -> None:
        self.close_button.setText("Cancel" if self.busy else "Close")

    def _succeed(self, result: object) -> None:
        self._on_done(result)
        if self.notes.isHidden():
            self.accept()
