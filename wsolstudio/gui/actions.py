"""Every command and its keys, in one registry from which the menus, tooltips and the sheet of shortcuts are made."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolButton, QWidget

from wsolstudio.gui.theme import theme


def keys_of(action: QAction) -> list[str]:
    return [keys.toString(QKeySequence.SequenceFormat.NativeText) for keys in action.shortcuts()]


class Actions:
    def __init__(self) -> None:
        self.groups: dict[str, list[QAction]] = defaultdict(list)
        self.gestures: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def add(
        self,
        owner: QWidget,
        group: str,
        text: str,
        keys: str | Sequence[str],
        run: Callable[[], object],
        icon: str = "",
        checked: bool | None = None,
    ) -> QAction:
        """The keys work while `owner` is visible, unless a text field takes them. `checked` makes it a switch."""
        action = QAction(text, owner)
        action.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys) if key])
        name = text.removesuffix("…")
        action.setToolTip(f"{name}  ({keys_of(action)[0]})" if action.shortcuts() else name)
        if icon:
            action.setIcon(theme.icon(icon))
        if checked is not None:
            action.setCheckable(True)
            action.setChecked(checked)
        action.triggered.connect(lambda: run())
        owner.addAction(action)
        self.groups[group].append(action)
        return action

    def add_answer(self, owner: QWidget, group: str, text: str, keys: Sequence[str], run: Callable[[], object]) -> None:
        """The keys work while `owner` has the focus. One that is held down must not answer what nobody saw."""
        action = self.add(owner, group, text, keys, run)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setAutoRepeat(False)

    def named(self, text: str) -> QAction:
        return next(action for actions in self.groups.values() for action in actions if action.text() == text)

    def describe(self, group: str, text: str, gesture: str) -> None:
        """List on the sheet something that is no action, such as "Wheel" or "1 to 9"."""
        self.gestures[group].append((text, gesture))


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    """It never takes the keyboard's focus."""
    button = QToolButton()
    button.setDefaultAction(action)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
