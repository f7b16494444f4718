"""What the window shows while no project is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from wsolstudio.gui.start.places import recent_projects
from wsolstudio.gui.text import label
from wsolstudio.gui.theme import app_icon, theme
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import STRETCH, button, card, column, frame, row, table

SOURCES = """Tags can be the names of its folders, keywords from Lightroom or digiKam, or a spreadsheet.
The photos are only read, and nothing leaves this machine."""


class StartPage(QWidget):
    def __init__(self, choose: QAction, sample: QAction, open_path: Callable[[Path], object]) -> None:
        super().__init__()
        self.choose = button("Open a folder…", choose.trigger, "folder-open-outline", True, choose.toolTip())
        self.sample = button("Try the sample", sample.trigger, "sail-boat", tip="A small collection of drawn photos")
        invitation, sources = label("Drop a folder of photos here", "title"), label(SOURCES, "muted")
        for text in (invitation, sources):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = row(STRETCH, IconLabel("folder-multiple-image", 48, "accent"), STRETCH)
        buttons = row(STRETCH, self.choose, self.sample, STRETCH, margin=6)
        drop = frame("drop", column(picture, invitation, sources, buttons, margin=26, spacing=10))
        self.recent = table("", "", stretch=1)
        self.recent.setHeaderHidden(True)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for chosen in (self.recent.itemClicked, self.recent.itemActivated):
            chosen.connect(self._open)
        self._open_path = open_path
        self._projects: list[Path] = []
        self._recent_card = card("Recent projects", self.recent)
        name = column(label("WSOL Studio", "figure"), label("From tagged photos to boxes", "muted"), spacing=0)
        brand = row(STRETCH, IconLabel(app_icon(), 56), name, STRETCH, spacing=14)
        middle = frame("", column(brand, drop, self._recent_card, spacing=20))
        middle.setFixedWidth(720)
        self.setLayout(column((STRETCH, 2), row(STRETCH, middle, STRETCH), (STRETCH, 3), margin=12))

    def _open(self, item: QTreeWidgetItem) -> None:
        if self.isVisible():  # Where one click also activates, as on KDE, the project is open by the second signal.
            self._open_path(self._projects[self.recent.indexOfTopLevelItem(item)])

    def showEvent(self, event: QShowEvent) -> None:
        self._projects = recent_projects()
        self.recent.clear()
        for project in self._projects:
            item = QTreeWidgetItem(self.recent, [project.name + "   ", str(project.parent)])
            item.setIcon(0, theme.icon("folder-outline", "muted"))
            item.setForeground(1, QColor(theme.colours.muted))
        self.recent.setFixedHeight(len(self._projects) * max(self.recent.sizeHintForRow(0), 0) + 4)
        self._recent_card.setVisible(bool(self._projects))
