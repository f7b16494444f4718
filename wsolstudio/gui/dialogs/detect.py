"""Finds boxes in photos that are not in the project, with the heads of its last run."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from wsolstudio.core.as_json import detection_json
from wsolstudio.core.progress import Monitor
from wsolstudio.gui import jobs
from wsolstudio.gui.grid.tile import Tile
from wsolstudio.gui.grid.tile_grid import TileGrid
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import button, row, slider
from wsolstudio.gui.widgets.path_field import PathField, ask_new_file


class DetectDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Detect in new photos")
        self._process, self._device = session.model_process(), session.device
        self.finished.connect(self._process.stop)
        self._found: Sequence[jobs.Detection] = ()
        self.source = PathField("Photos to look at", "A folder of photos, a photo or a clip", "Photos and clips (*.*)")
        self.source.chosen.connect(self._detect)
        self.grid = TileGrid(session.thumbnails, self._tile)
        self.grid.set_tile_width(240)
        self.content = OrEmpty(self.grid, "image-search-outline")
        self.content.show_empty("Choose some photos", "They need no tags, and are not added to the project.")
        self.threshold = slider(0, 100, 50)
        self.threshold.setFixedWidth(140)
        self._shown_threshold = label(kind="muted")
        self.threshold.valueChanged.connect(self._follow_threshold)
        self._follow_threshold()
        self.save = button("Save as JSON…", self._save, "content-save-outline", True, "Every box, low scores too")
        top = row((self.source, 1), self._shown_threshold, self.threshold, spacing=14)
        self.arrange(top, (self.content, 1), buttons=(self.save,))
        self.resize(1020, 620)
        self.update_controls()

    def update_controls(self) -> None:
        self.save.setEnabled(bool(self._found) and not self.busy)

    def _detect(self) -> None:
        if source := self.source.path:
            self.notes.clear()
            call, device = self._process.call, self._device
            self.work("Starting", lambda monitor: call(jobs.detect, monitor, source, device), self._present)

    def _present(self, found: Sequence[jobs.Detection]) -> None:
        self._found = found
        self.grid.set_count(len(found))
        self.content.show_content()

    def _follow_threshold(self) -> None:
        self._shown_threshold.setText(f"Scores from {self.threshold.value() / 100:.2f}")
        self.grid.redraw()

    def _tile(self, row: int) -> Tile:
        picture = self._found[row].picture
        boxes = tuple(box for box in self._found[row].boxes if box.score >= self.threshold.value() / 100)
        title = ", ".join(dict.fromkeys(box.tag for box in boxes)) or "Nothing found"
        tip = "\n".join(f"{box.tag}  {box.score:.2f}" for box in boxes)
        return Tile(picture, boxes, title, picture.path.name, tip=tip)

    def _save(self) -> None:
        if path := ask_new_file(self, "Save the boxes", "JSON (*.json)", "boxes.json"):
            self.work("Saving", partial(_write, self._found, path), lambda _: self.notes.setPlainText(f"Saved {path}."))


def _write(found: Sequence[jobs.Detection], path: Path, monitor: Monitor) -> None:
    path.write_text(json.dumps([detection_json(*each) for each in found]), "utf-8")
