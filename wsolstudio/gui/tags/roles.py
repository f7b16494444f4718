"""How tags and their roles are shown."""

from PySide6.QtGui import QIcon

from wsolstudio.core.tag import Role, Tag
from wsolstudio.gui.theme import theme

ROLE_MEANINGS = {
    Role.OBJECT: "It gets boxes",
    Role.EMPTY: "Its photos hold nothing: they are negatives in training and export",
    Role.IGNORED: "It is never boxed or exported",
}


def tag_icon(tag: Tag) -> QIcon:
    if tag.role is Role.OBJECT:
        return theme.swatch(tag.name)
    return theme.icon("square-rounded-outline" if tag.role is Role.EMPTY else "eye-off-outline", "muted")
