"""Words and numbers as the window shows them. Qt guesses at markup, so users' text goes through here."""

import html

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QLabel


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    """It never reads its text as markup. Kinds: title, heading, muted, figure, good, warning, key, reason."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("kind", kind)
    widget.setWordWrap(wrap)
    return widget


def tooltip(text: str) -> str:
    """Shown letter for letter. No text gives no tooltip."""
    return text and f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def menu_text(text: str) -> str:
    """For menus and buttons, where an ampersand would mark a key."""
    return text.replace("&", "&&")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def size(bytes_: int) -> str:
    return QLocale.c().formattedDataSize(bytes_, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
