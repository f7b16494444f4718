"""The plot of the whole collection. A selection in it filters the browser."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QShowEvent

from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.gui.disagreement.plot import AgreementPlot
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.one_line import OneLine
from wsolstudio.gui.widgets.parts import button, column, row

HINT = "Wrong boxes gather at the lower left. Drag around dots to show only their photos, or click one to see it."


class CollectionPlot(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "card")
        self.plot, self.summary = AgreementPlot(), OneLine(HINT, "muted")
        self.browse = button("Browse them", lambda: session.page_wanted.emit("Photos"))
        self.clear = button("Clear", lambda: session.restrict(None))
        top = row(label("The whole collection", "heading"), (self.summary, 1), self.browse, self.clear, spacing=12)
        top.addStrut(self.clear.sizeHint().height() + 4)  # The plot must not jump when the buttons appear.
        self.setLayout(column(top, (self.plot, 1), margin=8, spacing=0))
        self.plot.selected.connect(self._restrict)
        self.plot.picked.connect(session.show_photo)
        session.order_changed.connect(self._follow_filter)
        session.photo_changed.connect(self._follow_photo)

    def read(self, monitor: Monitor) -> NDArray[np.float64]:
        rows = ((point.photo_id, point.score, point.agreement) for point in self.session.project.runs.points())
        return np.fromiter(rows, np.dtype((float, 3)))

    def present(self, points: NDArray[np.float64]) -> None:
        self.plot.show_points(points)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_filter()
        self._follow_photo()

    def _restrict(self, photo_ids: Collection[int]) -> None:
        self.session.restrict(photo_ids or None, "Selected in the plot")

    def _follow_photo(self) -> None:
        if self.isVisible():
            self.plot.ring(self.session.photo_id)

    def _follow_filter(self) -> None:
        if not self.isVisible():
            return
        only = self.session.filter.only
        self.plot.emphasize(self.session.order if self.session.filter.words else None)
        self.summary.setText(HINT if only is None else f"{counted(len(self.session.order), 'photo')} selected")
        self.browse.setVisible(only is not None)
        self.clear.setVisible(only is not None)
