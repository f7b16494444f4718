"""The states and the tags, with their counts. A click filters the photos."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from wsolstudio.core.photo import PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Tag
from wsolstudio.gui.session import Session
from wsolstudio.gui.tags.roles import tag_icon
from wsolstudio.gui.text import label, tooltip
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import column, items_of, keeping_place, table

STATES = {
    None: ("All photos", "image-multiple-outline"),
    PhotoState.TO_REVIEW: ("To review", "eye-outline"),
    PhotoState.REVIEWED: ("Reviewed", "check-circle-outline"),
    PhotoState.UNBOXED: ("Tag without a box", "selection-off"),
    PhotoState.UNTAGGED: ("Untagged", "tag-off-outline"),
    PhotoState.EMPTY: ("Empty", "checkbox-blank-outline"),
    PhotoState.MISSING: ("File missing", "file-question-outline"),
    PhotoState.CHANGED: ("File changed", "file-alert-outline"),
}
ALWAYS_LISTED = (None, PhotoState.TO_REVIEW, PhotoState.REVIEWED)

Counts = tuple[Mapping[PhotoState | None, int], Sequence[Tag]]


class Sidebar(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "panel")
        self.setFixedWidth(220)
        self.states, self.tags = _counted_list(), _counted_list()
        self.states.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for state, (name, icon) in STATES.items():
            item = QTreeWidgetItem(self.states, [name])
            item.setIcon(0, theme.icon(icon, "muted"))
            item.setHidden(state not in ALWAYS_LISTED)
        self.states.itemClicked.connect(self._choose_state)
        self.tags.itemClicked.connect(self._choose_tag)
        session.order_changed.connect(self._mark_filter)
        self._listed: Sequence[Tag] = ()
        self.setLayout(column(self.states, label(" Tags", "muted"), (self.tags, 1), margin=8))

    def read(self, monitor: Monitor) -> Counts:
        project = self.session.project
        counts: dict[PhotoState | None, int] = {None: len(project.photos)}
        return counts | project.photos.counts(), project.tags.all()

    def present(self, facts: Counts) -> None:
        counts, tags = facts
        for state, item in zip(STATES, items_of(self.states), strict=True):
            _set_count(item, counts.get(state, 0))
            item.setHidden(not counts.get(state) and state not in (*ALWAYS_LISTED, self.session.filter.state))
        shown = sum(not item.isHidden() for item in items_of(self.states))
        self.states.setFixedHeight(shown * self.states.sizeHintForRow(0) + 4)
        if tags != self._listed:
            self._listed = tags
            with keeping_place(self.tags):
                for tag in sorted(tags, key=lambda tag: tag.name.casefold()):
                    item = QTreeWidgetItem(self.tags, [tag.name])
                    item.setIcon(0, tag_icon(tag))
                    item.setToolTip(0, tooltip(tag.name))
                    _set_count(item, tag.photo_count)
        self._mark_filter()

    def _choose_state(self, item: QTreeWidgetItem) -> None:
        state = list(STATES)[self.states.indexOfTopLevelItem(item)]
        if state is None:
            self.session.clear_filter()
        else:
            self.session.set_filter(state=None if state is self.session.filter.state else state)

    def _choose_tag(self, item: QTreeWidgetItem) -> None:
        self.session.set_filter(tag=None if item.text(0) == self.session.filter.tag else item.text(0))

    def _mark_filter(self) -> None:
        for state, item in zip(STATES, items_of(self.states), strict=True):
            item.setSelected(state is self.session.filter.state)
        for item in items_of(self.tags):
            item.setSelected(item.text(0) == self.session.filter.tag)


def _counted_list() -> QTreeWidget:
    view = table("", "")
    view.setHeaderHidden(True)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return view


def _set_count(item: QTreeWidgetItem, count: int) -> None:
    item.setText(1, f"{count:,}")
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
