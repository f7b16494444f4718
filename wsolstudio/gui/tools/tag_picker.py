"""A small list that pops up beside a box: type a few letters, and press Enter."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from wsolstudio.core.tag import tag_key, tidy_tag
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.parts import column

TAG = Qt.ItemDataRole.UserRole
STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class TagPicker(QFrame):
    picked = Signal(str)
    closed = Signal()

    def __init__(self, tags: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("kind", "card")
        self._tags = tags
        self.field = QLineEdit(placeholderText="Which tag?")
        self.field.textChanged.connect(self._offer)
        self.field.returnPressed.connect(self._pick)
        self.choices = QListWidget()
        self.choices.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.choices.itemClicked.connect(self._pick)
        self.setLayout(column(self.field, self.choices, margin=6))
        self._offer("")
        self.resize(220, min(260, 60 + 32 * (len(tags) + 1)))
        self.field.setFocus()

    def _offer(self, text: str) -> None:
        typed = tag_key(text)
        matches = [tag for tag in self._tags if typed in tag_key(tag)]
        matches.sort(key=lambda tag: (tag_key(tag) != typed, not tag_key(tag).startswith(typed)))
        offers = [(theme.swatch(tag), tag, tag) for tag in matches]
        if typed and typed not in map(tag_key, matches):
            offers.append((theme.icon("plus"), f"New tag “{tidy_tag(text)}”", tidy_tag(text)))
        self.choices.clear()
        for icon, words, tag in offers:
            QListWidgetItem(icon, words, self.choices).setData(TAG, tag)
        self.choices.setCurrentRow(0)

    def _pick(self) -> None:
        if item := self.choices.currentItem():
            self.close()
            self.picked.emit(item.data(TAG))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := STEPS.get(Qt.Key(event.key()))) and self.choices.count():
            self.choices.setCurrentRow((self.choices.currentRow() + step) % self.choices.count())
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
