"""The open photo's name, and its place among those that the browser shows."""

from PySide6.QtWidgets import QWidget

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.grid.tile import moment
from wsolstudio.gui.text import label, tooltip
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import row


class PhotoTitle(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.name, self.place = OneLine(kind="heading"), label(kind="muted")
        self.setLayout(row((self.name, 1), self.place))
        bench.loaded.connect(self._refresh)
        bench.session.order_changed.connect(self._refresh)

    def _refresh(self) -> None:
        photo, session = self._bench.photo, self._bench.session
        position = session.position
        self.place.setText("" if position is None else f"{position + 1:,} of {len(session.order):,}")
        if not photo:
            self.name.setText("")
            return
        self.name.setText(photo.picture.path.name + moment(photo))
        self.name.setToolTip(tooltip(f"{photo.name}\n{photo.picture.width} x {photo.picture.height}"))
