"""Accepts every suggested box above a score, as one edit."""

from wsolstudio.core.box import BoxState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import button, column, row, slider


class BulkAccept(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "card")
        self._score = 0.9
        self.slider = slider(0, 100, round(100 * self._score))
        self.slider.valueChanged.connect(self._move)
        self.shown_score, self.count = label(f"{self._score:.2f}"), label(kind="muted", wrap=True)
        self.accept = button("Accept them", self._accept, "check-all", tip="One undo takes it back")
        scale = row(self.slider, self.shown_score)
        self.setLayout(column(label("Accept all above a score", "heading"), scale, self.count, self.accept, margin=14))

    def read(self, monitor: Monitor) -> tuple[int, int]:
        boxes, audit = self.session.project.boxes, self.session.project.audit()
        sampled = {check.suggested.id for check in audit.pending} if audit else set()
        above = set(boxes.ids(state=BoxState.SUGGESTED, min_score=self._score)) - sampled
        return len(above), boxes.count(state=BoxState.SUGGESTED)

    def present(self, facts: tuple[int, int]) -> None:
        above, suggested = facts
        self.count.setText(f"{above:,} of {counted(suggested, 'suggested box', 'suggested boxes')}")
        self.accept.setEnabled(above > 0)

    def _move(self, percent: int) -> None:
        self._score = percent / 100
        self.shown_score.setText(f"{self._score:.2f}")
        self.invalidate()

    def _accept(self) -> None:
        session, score = self.session, self._score
        session.start(
            lambda monitor: session.project.boxes.accept_above(score),
            lambda accepted: session.say(f"Accepted {counted(accepted, 'box', 'boxes')}. One undo takes it back."),
        )
