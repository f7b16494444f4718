"""The open photo's boxes, and its tags that have none."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from wsolstudio.core.box import Box
from wsolstudio.core.photo import Photo
from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.text import tooltip
from wsolstudio.gui.theme import theme


def standing(entry: Box | str, photo: Photo) -> tuple[str, str]:
    """A few words, and their colour."""
    if isinstance(entry, str):
        return ("no box yet", theme.colours.muted) if photo.doubt is None else ("not found", theme.colours.warning)
    if entry.state.confirmed:
        return entry.state + ", difficult" * entry.difficult + ", crowd" * entry.crowd, theme.colours.good
    if entry.tag not in photo.object_tags:
        return f"new tag? {entry.score:.2f}", theme.colours.warning
    return f"{entry.score:.2f}", theme.colours.muted


class BoxList(QTreeWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(56)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.pressed.connect(lambda index: bench.select(bench.entries[index.row()]))
        bench.loaded.connect(self._fill)
        bench.changed.connect(self._follow_selection)
        theme.changed.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        for entry in self._bench.entries:
            assert self._bench.photo
            tag = entry if isinstance(entry, str) else entry.tag
            words, colour = standing(entry, self._bench.photo)
            item = QTreeWidgetItem(self, [tag, words])
            item.setIcon(0, theme.swatch(tag, filled=isinstance(entry, Box)))
            item.setToolTip(0, tooltip(tag))
            item.setForeground(1, QColor(colour))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._follow_selection()

    def _follow_selection(self) -> None:
        entry = self._bench.entry
        self.setCurrentIndex(self.model().index(self._bench.entries.index(entry) if entry else -1, 0))
