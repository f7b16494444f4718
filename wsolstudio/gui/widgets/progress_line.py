"""A job's stage, its progress and the time left."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from wsolstudio.core.progress import Progress
from wsolstudio.gui.text import duration, label
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import column, row

STEPS = 1000  # A download's bytes would overflow the bar's integers.


class ProgressLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.stage, self._left = OneLine(), label(kind="muted")
        self._bar = QProgressBar(textVisible=False)
        self.setLayout(column(row((self.stage, 1), self._left), self._bar, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def follow(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        share = progress.done / progress.total if progress.total else 0
        left = f" · {duration(progress.seconds_left)} left" if progress.seconds_left else ""
        self._left.setText(f"{share:.0%}{left}" if progress.total else "")
        self._bar.setMaximum(STEPS if progress.total else 0)
        self._bar.setValue(round(share * STEPS))

    def wait(self, stage: str) -> None:
        self.follow(Progress(stage, 0, 0))
