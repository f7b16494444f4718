"""Places the sample's check beside its result and the ways to finish."""

from wsolstudio.core.audit import SAMPLE_SIZE, Audit
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.audit.bulk_accept import BulkAccept
from wsolstudio.gui.audit.checker import Checker
from wsolstudio.gui.audit.interval_bar import IntervalBar
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import STRETCH, button, card, column, frame, number, row
from wsolstudio.gui.widgets.path_field import ask_new_file


class AuditPage(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sample_size = number(10, 500, SAMPLE_SIZE, " boxes")
        self.sample_size.setToolTip("A larger sample gives a narrower interval")
        self.start = button("Draw a sample", self._start, "dice-multiple-outline", primary=True)
        self.checker = Checker(session, frame("", row(self.sample_size, self.start)))
        self.share, self.summary, self.interval = label(kind="figure"), label(kind="muted", wrap=True), IntervalBar()
        self.report = button("Save the report…", self._save_report, "file-chart-outline")
        self.bulk = BulkAccept(session)
        result = card("Share of correct boxes", self.share, self.interval, self.summary, self.report)
        side = frame("", column(result, self.bulk, STRETCH, spacing=12))
        side.setFixedWidth(340)
        self.setLayout(row((self.checker, 1), side, margin=12, spacing=12))
        self.setFocusProxy(self.checker)
        self.present((0, None))

    def read(self, monitor: Monitor) -> tuple[int, Audit | None]:
        revision, audit = self.session.project.history.revision(), self.session.project.audit()
        if audit:
            audit.summary()  # Works out the interval, which is remembered, off the window's thread.
        return revision, audit

    def present(self, facts: tuple[int, Audit | None]) -> None:
        revision, audit = facts
        if audit and revision != self.session.project.history.revision():
            return  # It would ask again about a box that was just judged. Another reading follows.
        self.checker.show_audit(audit)
        self.start.setText("Replace the sample" if audit else "Draw a sample")
        share = audit.share if audit else None
        self.share.setText("Not known yet" if share is None else f"{share:.0%}")
        self.interval.show_interval(share, audit.interval if audit else (0, 1))
        self.summary.setText(audit.summary() if audit else "The result goes into the export's manifest too.")
        self.report.setEnabled(share is not None)

    def _start(self) -> None:
        size = self.sample_size.value()
        self.session.start(lambda monitor: self.session.project.start_audit(size), lambda audit: self.invalidate())
        self.checker.setFocus()

    def _save_report(self) -> None:
        if path := ask_new_file(self, "Save the report", "Web page (*.html)", "report.html"):
            session = self.session
            session.start(lambda monitor: session.project.write_report(path), lambda _: session.say(f"Saved {path}."))
