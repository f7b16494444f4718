"""Edits of all the selected photos at once."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QFrame, QLineEdit, QMenu

from wsolstudio.core.wording import counted
from wsolstudio.gui.browser.photo_grid import PhotoGrid
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label, menu_text
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.parts import STRETCH, button, row

MOST_PHOTOS_READ = 500
"""Of a larger selection, every tag is offered for removal."""


class SelectionBar(QFrame):
    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self.setProperty("kind", "panel")
        self.count = label()
        self.count.setMinimumWidth(90)
        self.new_tag = QLineEdit(placeholderText="Add a tag")
        self.new_tag.addAction(theme.icon("tag-plus-outline", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.new_tag.setMinimumWidth(110)
        self.new_tag.setMaximumWidth(220)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.new_tag.setCompleter(completer)
        # Queued, since the completer writes its choice into the field after Enter.
        self.new_tag.returnPressed.connect(self._add_tag, Qt.ConnectionType.QueuedConnection)
        self.remove = button("Remove tag", self._offer_tags, "tag-minus-outline")
        self.tag_menu = QMenu(self)
        review = session.project.review
        self.empty = button(
            "Mark empty",
            lambda: self._apply(review.mark_empty, "Marked {} as empty."),
            "checkbox-blank-outline",
            tip="These photos hold nothing: they become negatives in training and export",
        )
        self.reopen = button(
            "Reopen", lambda: self._apply(review.reopen, "Reopened {}."), "restore", tip="Put them back in the queue"
        )
        self.accept = button("Accept boxes", self.accept_boxes, "check", tip="Accept their suggestions  (Ctrl+Enter)")
        editing = (self.new_tag, 4), self.remove, STRETCH, self.empty, self.reopen, self.accept
        self.setLayout(row(self.count, *editing, margin=8))
        grid.selectionModel().selectionChanged.connect(self._follow_selection)
        session.tags_changed.connect(self._follow_tags)
        self._follow_selection()
        self._follow_tags()

    def accept_boxes(self) -> None:
        project = self._session.project
        audit = project.audit() if self._session.selected_count > 1 else None
        but = ", except any that the sample on Finish waits on" if audit and audit.pending else ""
        self._apply(project.review.mark_reviewed, f"Accepted the boxes of {{}}{but}.")

    def _apply(self, edit: Callable[[list[int]], object], report: str) -> None:
        photo_ids = self._grid.selected_ids()
        done = report.replace("{}", counted(len(photo_ids), "photo"), 1)
        if photo_ids:
            place = self._grid.selected_rows()[0]
            worker = self._session.edit_many(lambda project: edit(photo_ids), done)
            worker.succeeded.connect(lambda: None if self._session.closed else self._session.refilter(place))
        self._grid.setFocus()

    def _add_tag(self) -> None:
        if name := self.new_tag.text().strip():
            self.new_tag.clear()
            self._apply(lambda ids: self._session.project.tags.add(ids, name), f"Tagged {{}} as “{name}”.")

    def _remove_tag(self, name: str) -> None:
        self._apply(lambda ids: self._session.project.tags.remove(ids, name), f"Took a tag off {{}}: “{name}”.")

    def _offer_tags(self) -> None:
        project, photo_ids = self._session.project, self._grid.selected_ids()
        names = set(project.tags.names())
        if len(photo_ids) <= MOST_PHOTOS_READ:
            names = {tag for photo in project.photos.many(photo_ids) for tag in photo.tags}
        self.tag_menu.clear()
        for name in sorted(names, key=str.casefold):
            self.tag_menu.addAction(menu_text(name)).triggered.connect(
                lambda _=False, name=name: self._remove_tag(name)
            )
        if not names:
            self.tag_menu.addAction("No tags").setEnabled(False)
        corner = self.remove.mapToGlobal(self.remove.rect().topLeft())
        corner.setY(corner.y() - self.tag_menu.sizeHint().height())
        self.tag_menu.popup(corner)

    def _follow_selection(self) -> None:
        self._session.selected_count = selected = sum(map(len, self._grid.selected_spans()))
        self.count.setText(f"{selected:,} selected" if selected else "None selected")
        self.setEnabled(selected > 0)

    def _follow_tags(self) -> None:
        self._names.setStringList(self._session.project.tags.names())
