"""The encoding of a file that is not Unicode. It is asked for only once a file needs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from wsolstudio.core.errors import StudioError
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.gui.widgets.parts import set_choices

GARBLED = "The tags would come out garbled. Choose the encoding of their file, or save it as UTF-8."
ENCODINGS = {
    "Unicode": None,
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Japanese": "cp932",
    "Simplified Chinese": "gbk",
    "Traditional Chinese": "cp950",
    "Korean": "cp949",
    "Mac Roman": "mac_roman",
    "DOS": "cp850",
}


class EncodingChoice(QComboBox):
    needed = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_choices(self, ENCODINGS.items())

    @contextmanager
    def asked_if_garbled(self) -> Iterator[None]:
        """Around a worker's reading. The library's own message names an option of the command line."""
        try:
            yield
        except UnknownEncoding as error:
            self.needed.emit()
            raise StudioError(GARBLED) from error
