"""The sheet of shortcuts."""

from collections import defaultdict

from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from wsolstudio.gui.actions import Actions, keys_of
from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.parts import STRETCH, card, column, frame, row

COLUMNS = 3


def shortcuts_in(*registries: Actions) -> dict[str, list[tuple[str, str]]]:
    """What each key or gesture does, by group."""
    groups = defaultdict(list)
    for registry in registries:
        for group, actions in registry.groups.items():
            for action in actions:
                if keys := dict.fromkeys(key.replace("Return", "Enter") for key in keys_of(action)):
                    groups[group].append((action.text().removesuffix("…"), "  or  ".join(list(keys)[:2])))
        for group, gestures in registry.gestures.items():
            groups[group] += gestures
    return groups


class ShortcutsDialog(JobDialog):
    def __init__(self, parent: QWidget, *registries: Actions) -> None:
        super().__init__(parent, "Keys")
        columns, heights = [column(spacing=10) for _ in range(COLUMNS)], [0] * COLUMNS
        for group, lines in sorted(shortcuts_in(*registries).items(), key=lambda entry: -len(entry[1])):
            grid = QGridLayout()
            grid.setVerticalSpacing(4)
            grid.setColumnStretch(0, 1)
            for place, (text, keys) in enumerate(lines):
                grid.addWidget(label(text, wrap=True), place, 0)
                grid.addLayout(row(STRETCH, label(keys, "key")), place, 1)
            shortest = heights.index(min(heights))
            columns[shortest].addWidget(card(group, grid))
            heights[shortest] += len(lines) + 3
        for each in columns:
            each.addStretch()
        sheet = QScrollArea(widgetResizable=True)
        sheet.setWidget(frame("", row(*((each, 1) for each in columns), spacing=10)))
        self.arrange((sheet, 1))
        self.resize(1220, 660)
