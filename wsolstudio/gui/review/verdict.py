"""Where the open photo stands and, in words, why it is doubtful."""

from PySide6.QtWidgets import QWidget

from wsolstudio.core.photo import Photo
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.text import label, tooltip
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import column, row

REASONS_SHOWN = 3


def verdict(photo: Photo) -> tuple[str, str, str, str]:
    """An icon, its colour, a heading and the reasons."""
    if photo.empty:
        return "circle-off-outline", "good", "Empty", "It is exported as a photo with nothing in it."
    if photo.reviewed:
        return "check-circle", "good", "Reviewed", ""
    if photo.doubt is None:
        return "circle-outline", "muted", "Not localized", "Click an object to box it, or let Localize do it."
    reasons = "\n".join(photo.reasons[:REASONS_SHOWN])
    icon, colour = ("alert-circle", "warning") if photo.doubt >= 0.5 else ("help-circle-outline", "muted")
    return icon, colour, f"Doubt {photo.doubt:.0%}", reasons


class Verdict(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._icon, self.heading, self.reasons = (
            IconLabel("circle-outline", 18),
            label(kind="heading"),
            label(kind="muted", wrap=True),
        )
        self.heading.setToolTip("Doubt is how likely it is that a box is wrong or missing.")
        self.setLayout(column(row(self._icon, (self.heading, 1), spacing=6), self.reasons, spacing=4))
        bench.loaded.connect(self._refresh)

    def _refresh(self) -> None:
        if photo := self._bench.photo:
            icon, colour, heading, reasons = verdict(photo)
            self._icon.icon = theme.icon(icon, colour)
            self._icon.update()
            self.heading.setText(heading)
            self.reasons.setText(reasons)
            self.reasons.setToolTip(tooltip("\n".join(photo.reasons)) if photo.reasons else "")
            self.reasons.setVisible(bool(reasons))
