"""Which of a tag's suggestions are on the sheet. Counting them all takes a while in a large project."""

from wsolstudio.core.box import BoxState
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import row


class Extent(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.words = label(kind="muted")
        self.setLayout(row(self.words))
        self._tag: str | None = None
        self._places = range(0)
        self._totals: dict[str, int] = {}

    def show_places(self, tag: str | None, places: range) -> None:
        self._places = places
        if tag != self._tag:
            self._tag = tag
            self.invalidate()
        self.present(self._totals)

    def read(self, monitor: Monitor) -> dict[str, int]:
        tag = self._tag
        return {tag: self.session.project.boxes.count(tag, BoxState.SUGGESTED)} if tag else {}

    def present(self, totals: dict[str, int]) -> None:
        self._totals, places = totals, self._places
        total = f" of {totals[self._tag]:,}" if self._tag in totals else ""
        self.words.setText(f"{places.start + 1:,} to {places.stop:,}{total}" if places else "")
