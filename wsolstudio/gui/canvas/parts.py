"""Small widgets that the pages for review share."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton

from wsolstudio.gui.widgets.parts import button


def rule() -> QFrame:
    """Between groups of buttons."""
    line = QFrame()
    line.setFixedSize(1, 20)
    line.setStyleSheet("background: rgba(128, 134, 146, 90)")
    return line


def enter_button(action: QAction, text: str) -> QPushButton:
    """For what Enter does."""
    widget = button(text, action.trigger, "keyboard-return", primary=True, tip=action.toolTip())
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget
