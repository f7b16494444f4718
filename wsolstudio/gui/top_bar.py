"""The project's name and progress, the run or the next step, and the main commands."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QToolButton

from wsolstudio.core.photo import PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.gui.actions import tool_button
from wsolstudio.gui.advice import Advice, advise
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label, menu_text, tooltip
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import STRETCH, button, dress, frame, row
from wsolstudio.gui.widgets.progress_line import ProgressLine


class TopBar(LivePanel):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session)
        self._runner = runner
        self._advice: Advice | None = None
        self.setProperty("kind", "bar")
        self.setMinimumHeight(46)
        actions = session.actions
        name = label(kind="heading")
        name.setText(name.fontMetrics().elidedText(session.project.folder.name, Qt.TextElideMode.ElideRight, 180))
        name.setToolTip(tooltip(str(session.project.folder)))
        self.counts = label(kind="muted")
        self.filter = QToolButton()
        self.filter.setToolTip("Show all photos again")
        self.filter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.filter.setProperty("kind", "chip")
        self.filter.setIcon(theme.icon("filter-remove-outline"))
        self.filter.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.filter.clicked.connect(session.clear_filter)
        self.advice, self.follow = OneLine(kind="muted"), button("", self._follow_advice)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.follow.setProperty("kind", "link")
        self.progress = ProgressLine()
        self.progress.setFixedWidth(320)
        self.localize = _push(actions.named("Localize"), "play", primary=True)
        self.cancel = _push(actions.named("Cancel the run"), "stop", "Cancel")
        self.export = _push(actions.named("Export…"), "export-variant")
        self.follow.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._idle = frame("", row((self.advice, 1), self.follow, spacing=2))
        self._busy = frame("", row(STRETCH, self.progress))
        history = row(tool_button(actions.named("Undo")), tool_button(actions.named("Redo")), spacing=0)
        middle = (self._idle, 1), (self._busy, 1)
        layout = row(
            name, self.counts, self.filter, *middle, history, self.localize, self.cancel, self.export, spacing=10
        )
        layout.setContentsMargins(14, 0, 10, 0)
        self.setLayout(layout)
        runner.changed.connect(self._follow_runner)
        runner.progressed.connect(self.progress.follow)
        session.order_changed.connect(self._follow_filter)
        self.follow.hide()
        self._follow_runner()
        self._follow_filter()

    def read(self, monitor: Monitor) -> tuple[int, int, Advice | None]:
        project = self.session.project
        counts = project.photos.counts()
        return len(project.photos), counts[PhotoState.REVIEWED], advise(project, counts)

    def present(self, facts: tuple[int, int, Advice | None]) -> None:
        total, reviewed, self._advice = facts
        self.counts.setText(f"{reviewed:,} of {total:,} reviewed" if reviewed else counted(total, "photo"))
        self.show_advice()
        # After a run, the page's own button is the one to press.
        dress(self.localize, "play", primary=self._advice is not None and self._advice.to_localize)
        self.localize.style().polish(self.localize)

    def show_advice(self) -> None:
        """Without a link to the page that is open."""
        advice = self._advice or Advice("")
        self.advice.setText(advice.text)
        self.follow.setText(advice.button)
        self.follow.setVisible(bool(advice.button) and not self.session.actions.named(advice.command).isChecked())

    def _follow_advice(self) -> None:
        if self._advice:
            self.session.actions.named(self._advice.command).trigger()

    def _follow_runner(self) -> None:
        for widget in (self._busy, self.cancel):
            widget.setVisible(self._runner.running)
        for widget in (self._idle, self.localize):
            widget.setVisible(not self._runner.running)

    def _follow_filter(self) -> None:
        words = self.fontMetrics().elidedText(self.session.filter.words, Qt.TextElideMode.ElideRight, 180)
        self.filter.setText(menu_text(f" {words}: {len(self.session.order):,}"))
        self.filter.setVisible(bool(words))


def _push(action: QAction, icon: str, text: str = "", primary: bool = False) -> QPushButton:
    widget = button(text or action.text(), action.trigger, icon, primary, action.toolTip())
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget
