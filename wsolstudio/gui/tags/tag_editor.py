"""Renames, merges and deletes tags, and sets their roles."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QLineEdit

from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role, Tag
from wsolstudio.core.wording import some_of
from wsolstudio.gui.session import Session
from wsolstudio.gui.tags.tag_table import TagTable
from wsolstudio.gui.text import capitalised, label
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.live_panel import LivePanel
from wsolstudio.gui.widgets.parts import button, column, frame, row
from wsolstudio.project import Project


class TagEditor(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("kind", "card")
        self.table = TagTable()
        self.table.role_chosen.connect(self._set_role)
        self.table.view.itemSelectionChanged.connect(self._follow_selection)
        self.table.view.itemDoubleClicked.connect(self._show_photos)
        self.name = QLineEdit(placeholderText="Select a tag, or several to merge")
        self.name.returnPressed.connect(self._rename)
        self.rename = button("Rename", self._rename, tip="Giving it another tag's name merges the two")
        self.delete = button("Delete", self._delete, "delete-outline", tip="Take it off every photo, with its boxes")
        self.photos = button("Show photos", self._show_photos)
        self.table.bar.addWidget(self.photos)
        self.ignore = button("Ignore", lambda: self._set_role(list(self._non_objects), Role.IGNORED), "eye-off-outline")
        self.keep = button("Keep", lambda: self._set_role(list(self._non_objects), Role.OBJECT), tip="It is an object")
        self.question = label(kind="warning", wrap=True)
        self._asking = frame("", row((self.question, 1), self.keep, self.ignore))
        self._asking.hide()
        self._non_objects: Mapping[str, str] = {}
        self._shown: object = None
        self.content = OrEmpty(self.table, "tag-outline")
        naming = row(self.name, self.rename, self.delete)
        self.setLayout(column(label("Tags", "heading"), self._asking, (self.content, 1), naming, margin=14))
        self._follow_selection()

    def read(self, monitor: Monitor) -> tuple[Sequence[Tag], Mapping[str, str]]:
        return self.session.project.tags.all(), self.session.project.review.non_objects()

    def present(self, facts: tuple[Sequence[Tag], Mapping[str, str]]) -> None:
        if facts == self._shown:
            return
        tags, self._non_objects = self._shown = facts
        self.table.set_tags(tags, self._non_objects)
        reasons = " ".join(dict.fromkeys(map(capitalised, list(self._non_objects.values())[:3])))
        self.question.setText(f"No object seems to go with: {some_of(list(self._non_objects), 3)}. {reasons}")
        self._asking.setVisible(bool(self._non_objects))
        if tags:
            self.content.show_content()
        else:
            self.content.show_empty("No tags yet", "Select some photos on the Photos page, and type a tag for them.")

    def _follow_selection(self) -> None:
        names = self.table.selected
        self.name.setText(names[0] if names else "")
        self.rename.setText("Merge" if len(names) > 1 else "Rename")
        for control in (self.name, self.rename, self.delete):
            control.setEnabled(bool(names))
        self.photos.setEnabled(len(names) == 1)

    def _show_photos(self) -> None:
        if self.table.selected:
            self.session.set_filter(tag=self.table.selected[0], state=None, text="", only=None)
            self.session.page_wanted.emit("Photos")

    def _rename(self) -> None:
        names, new = self.table.selected, self.name.text()
        if len(names) == 1:
            self.session.edit_many(lambda project: project.tags.rename(names[0], new), f"“{names[0]}” is now “{new}”.")
        else:
            self.session.edit_many(lambda project: project.tags.merge(names, new), f"Merged into “{new}”.")

    def _delete(self) -> None:
        names = self.table.selected
        report = f"Deleted {some_of(names)}. Undo brings everything back."
        self._edit_each(names, "Delete tags", lambda name: self.session.project.tags.delete(name), report)

    def _set_role(self, names: list[str], role: Role) -> None:
        report = f"Role of {some_of(names)}: {role}."
        self._edit_each(names, "Set roles", lambda name: self.session.project.tags.set_role(name, role), report)

    def _edit_each(self, names: list[str], step: str, edit: Callable[[str], object], report: str) -> None:
        def change(project: Project) -> None:
            with project.history.step(step):
                for name in names:
                    edit(name)

        self.session.edit_many(change, report)
