"""The photos on which an earlier run and the current one differ."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import iou
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.records import Comparison, Run
from wsolstudio.core.wording import counted
from wsolstudio.gui.grid.tile import Tile, photo_tile
from wsolstudio.gui.grid.tile_grid import TileGrid
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import button


def _unmatched(boxes: Sequence[Box], others: Sequence[Box]) -> tuple[Box, ...]:
    return tuple(
        box
        for box in boxes
        if not any(box.tag == other.tag and iou(box.rect, other.rect) >= MATCH_IOU for other in others)
    )


class ComparisonDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session, earlier: Run) -> None:
        super().__init__(parent, f"Run {earlier.id} beside the current run")
        self._session, self._earlier = session, earlier
        self._current = session.project.runs.current() or earlier
        self._photo_ids: tuple[int, ...] = ()
        self.summary = label(wrap=True)
        self.grid = TileGrid(session.thumbnails, lru_cache(500)(self._tile))
        self.grid.set_tile_width(240)
        self.grid.failed.connect(self.complain, Qt.ConnectionType.QueuedConnection)
        self.content = OrEmpty(self.grid, "equal")
        self.review = button("Review these photos", self._review, primary=True)
        self.review.setEnabled(False)
        legend = label("Only what differs is drawn: new boxes in their tags' colours, and gone ones dotted.", "muted")
        self.arrange(self.summary, legend, (self.content, 1), buttons=(self.review,))
        self.resize(1020, 620)
        self.work("Comparing", lambda monitor: session.project.runs.compare(earlier.id), self._present)

    def _present(self, comparison: Comparison) -> None:
        self._photo_ids = comparison.photo_ids
        self.summary.setText(
            f"Boxes: {comparison.same:,} the same, {comparison.added:,} new, {comparison.removed:,} gone. "
            f"The runs differ on {counted(len(self._photo_ids), 'photo')}."
        )
        self.grid.set_count(len(self._photo_ids))
        self.review.setEnabled(bool(self._photo_ids))
        if not self._photo_ids:
            self.content.show_empty("The runs agree", "They found the same boxes on every photo that both looked at.")

    def _tile(self, row: int) -> Tile:
        project, photo_id = self._session.project, self._photo_ids[row]
        now, then = (project.runs.boxes(run.id, photo_id) for run in (self._current, self._earlier))
        new, gone = _unmatched(now, then), _unmatched(then, now)
        changes = [f"{sign} {box.tag}" for sign, boxes in (("New:", new), ("Gone:", gone)) for box in boxes]
        title = ", ".join(dict.fromkeys(changes))
        return replace(photo_tile(project.photos.get(photo_id)), boxes=new, other_boxes=gone, title=title, tip=title)

    def _review(self) -> None:
        self._session.show_only(self._photo_ids, f"Changed since run {self._earlier.id}")
        self._session.page_wanted.emit("Review")
        self.accept()
