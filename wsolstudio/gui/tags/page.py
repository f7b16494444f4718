"""Places the tags beside the queue of suspect ones."""

from PySide6.QtWidgets import QWidget

from wsolstudio.gui.session import Session
from wsolstudio.gui.tags.suspects import Suspects
from wsolstudio.gui.tags.tag_editor import TagEditor
from wsolstudio.gui.widgets.parts import row


class TagsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.editor, self.suspects = TagEditor(session), Suspects(session)
        self.setLayout(row((self.editor, 2), (self.suspects, 3), margin=12, spacing=12))
        self.setFocusProxy(self.suspects.grid)
