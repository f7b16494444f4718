"""Places the next run's settings, the curves and the earlier runs."""

from PySide6.QtWidgets import QWidget

from wsolstudio.gui.runs.history import RunHistory
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.runs.setup import Setup
from wsolstudio.gui.runs.training import Training
from wsolstudio.gui.session import Session
from wsolstudio.gui.widgets.parts import column, row


class RunsPage(QWidget):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__()
        self.setup, self.training, self.history = Setup(session, runner), Training(runner), RunHistory(session)
        self.history.chosen.connect(self.training.show_run)
        runner.changed.connect(self.history.invalidate)
        results = column((self.training, 6), (self.history, 5), spacing=12)
        self.setLayout(row(self.setup, (results, 1), margin=12, spacing=12))
