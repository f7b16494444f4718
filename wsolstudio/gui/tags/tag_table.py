"""Tags with their counts and roles, in the import's preview and on the Tags page."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from wsolstudio.core.tag import Role, Tag
from wsolstudio.gui.tags.roles import ROLE_MEANINGS, tag_icon
from wsolstudio.gui.text import capitalised, label, tooltip
from wsolstudio.gui.widgets.parts import STRETCH, button, column, keeping_place, row, table


class TagTable(QWidget):
    role_chosen = Signal(list, object)
    """The names, and their new role."""

    def __init__(self) -> None:
        super().__init__()
        self.view = table("Tag", "Photos", "Role", "", stretch=3)
        self.view.header().setMinimumSectionSize(70)
        self.view.header().setMaximumSectionSize(420)
        self.view.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.role_buttons = {
            role: button(role.capitalize(), partial(self._choose, role), tip=meaning)
            for role, meaning in ROLE_MEANINGS.items()
        }
        self.bar = row(label("Role", "muted"), *self.role_buttons.values(), STRETCH, spacing=6)
        self.setLayout(column(self.view, self.bar))
        self.view.itemSelectionChanged.connect(self._follow_selection)
        self._follow_selection()

    @property
    def selected(self) -> list[str]:
        return [item.text(0) for item in self.view.selectedItems()]

    def set_tags(self, tags: Sequence[Tag], remarks: Mapping[str, str]) -> None:
        """Tags with a remark come first."""
        with keeping_place(self.view):
            for tag in sorted(tags, key=lambda tag: (not remarks.get(tag.name), tag.name.casefold())):
                remark = capitalised(remarks.get(tag.name, ""))
                item = QTreeWidgetItem(self.view, [tag.name, f"{tag.photo_count:,}", tag.role.capitalize(), remark])
                item.setIcon(0, tag_icon(tag))
                item.setToolTip(2, ROLE_MEANINGS[tag.role])
                item.setToolTip(3, tooltip(remark))

    def _choose(self, role: Role) -> None:
        self.role_chosen.emit(self.selected, role)

    def _follow_selection(self) -> None:
        for role_button in self.role_buttons.values():
            role_button.setEnabled(bool(self.selected))
