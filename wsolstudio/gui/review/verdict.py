"""Where the open photo stands and, in words, why it is doubtful."""

from itertools import chain, repeat

from PySide6.QtWidgets import QWidget

from wsolstudio.core.photo import Photo
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.grid.tile import DOUBTFUL
from wsolstudio.gui.text import label, tooltip
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import column, row

REASONS_SHOWN = 3


def verdict(photo: Photo, early: bool) -> tuple[str, str, str, tuple[str, ...]]:
    """An icon, its colour, a heading and the reasons."""
    if photo.empty:
        return "circle-off-outline", "good", "Empty", ("It is exported as a photo with nothing in it.",)
    if photo.reviewed:
        return "check-circle", "good", "Reviewed", ()
    if early:
        return "progress-clock", "accent", "Being localized", ("The dashed boxes are early guesses, and may change.",)
    if photo.doubt is None:
        return "circle-outline", "muted", "Not localized", ("Click an object to box it, or let Localize do it.",)
    icon, colour = ("alert-circle", "warning") if photo.doubt >= DOUBTFUL else ("help-circle-outline", "muted")
    return icon, colour, f"Doubt {photo.doubt:.0%}", photo.reasons


class Verdict(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._icon, self.heading = IconLabel("circle-outline", 18), label(kind="heading")
        self.reasons = [label(kind="reason", wrap=True) for _ in range(REASONS_SHOWN)]
        self.heading.setToolTip("Doubt is how likely it is that a box is wrong or missing.")
        self.setLayout(column(row(self._icon, (self.heading, 1), spacing=6), *self.reasons, spacing=6))
        bench.loaded.connect(self._refresh)

    def _refresh(self) -> None:
        if photo := self._bench.photo:
            icon, colour, heading, reasons = verdict(photo, self._bench.has_early_boxes)
            self._icon.icon = theme.icon(icon, colour)
            self._icon.update()
            self.heading.setText(heading)
            self.setToolTip(tooltip("\n".join(reasons)) if len(reasons) > REASONS_SHOWN else "")
            for line, reason in zip(self.reasons, chain(reasons, repeat("")), strict=False):
                line.setText(reason)
                line.setVisible(bool(reason))
