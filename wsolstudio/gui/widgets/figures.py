"""A row of large numbers, each above its name."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFrame

from wsolstudio.gui.text import label
from wsolstudio.gui.widgets.parts import STRETCH, column, frame, row


class Figures(QFrame):
    def __init__(self, *names: str) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.values = {name: label("…", "figure") for name in names}
        self._cells = {
            name: frame("", column(value, label(name, "muted"), spacing=0)) for name, value in self.values.items()
        }
        self.setLayout(row(*self._cells.values(), STRETCH, margin=14, spacing=44))

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self.show_figures({name: f"{count:,}" for name, count in counts.items()})

    def show_figures(self, figures: Mapping[str, str]) -> None:
        """A name that is not given is hidden."""
        for name, value in self.values.items():
            value.setText(figures.get(name, ""))
            self._cells[name].setVisible(name in figures)
