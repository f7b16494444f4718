"""A path that can be typed, pasted or browsed for."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from wsolstudio.gui.widgets.parts import button, row


def ask_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, str(start or ""))
    return Path(chosen) if chosen else None


def ask_file(parent: QWidget, title: str, kinds: str, start: Path | None = None) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(start or ""), f"{kinds};;All files (*)")
    return Path(chosen) if chosen else None


def ask_new_file(parent: QWidget, title: str, kinds: str, name: str) -> Path | None:
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(Path.home() / name), kinds)
    return Path(chosen) if chosen else None


class PathField(QWidget):
    chosen = Signal()

    def __init__(self, title: str, hint: str = "", files: str = "", folders: bool = True) -> None:
        """`files` is a filter, such as "Tables (*.csv)", if a file will do."""
        super().__init__()
        self.adjust: Callable[[Path], Path] = lambda path: path
        """Applied to what was browsed for."""
        self.line = QLineEdit(placeholderText=hint)
        self.line.setAccessibleName(title)
        self.line.editingFinished.connect(self._typed)
        layout = row((self.line, 1), spacing=6)
        if files:
            layout.addWidget(button("File…", lambda: self._take(ask_file(self, title, files, self.path))))
        if folders:
            layout.addWidget(button("Folder…", lambda: self._take(ask_folder(self, title, self.path))))
        self.setLayout(layout)

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')  # Windows' "Copy as path" adds quotes.
        if text.startswith("file://"):  # A file that was dropped on the field.
            text = QUrl(text).toLocalFile()
        return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111 (pathlib raises on "~x")

    def set_path(self, path: Path | None) -> None:
        self.line.setText(str(path or ""))

    def _typed(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            self.chosen.emit()

    def _take(self, path: Path | None) -> None:
        if path:
            self.set_path(self.adjust(path))
            self.chosen.emit()
