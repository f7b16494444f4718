"""Places an open project's top bar, its rail and its pages."""

from functools import partial

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from wsolstudio.gui.actions import keys_of, tool_button
from wsolstudio.gui.commands import Commands
from wsolstudio.gui.pages import PAGES
from wsolstudio.gui.runs.runner import Runner
from wsolstudio.gui.session import Session
from wsolstudio.gui.start.places import setting_for
from wsolstudio.gui.top_bar import TopBar
from wsolstudio.gui.widgets.parts import STRETCH, column, frame, row
from wsolstudio.project import Project


class Workspace(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.session = session = Session(project, self)
        self.runner = Runner(session)
        self.page_name = ""
        self._place_setting = setting_for("places", project.folder)
        self._built: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self.rail_buttons = {}
        choices = QActionGroup(self)
        for number, page in enumerate(PAGES, 1):
            show = partial(self.show_page, page.name)
            action = session.actions.add(self, "Go", page.name, f"Ctrl+{number}", show, page.icon, checked=False)
            action.setToolTip(f"{page.purpose}  ({keys_of(action)[0]})")
            choices.addAction(action)
            self.rail_buttons[page.name] = rail_button = tool_button(action)
            rail_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            rail_button.setIconSize(QSize(22, 22))
            rail_button.setFixedWidth(58)
        Commands(self, session, self.runner)
        self.top_bar = TopBar(session, self.runner)
        rail = frame("rail", column(*self.rail_buttons.values(), STRETCH, margin=5, spacing=4))
        self.setLayout(column(self.top_bar, (row(rail, (self._stack, 1), spacing=0), 1), spacing=0))
        session.page_wanted.connect(self.show_page)
        session.run_finished.connect(self._go_to_most_doubtful)

    def page(self, name: str) -> QWidget:
        if name not in self._built:
            build = next(page.build for page in PAGES if page.name == name)
            self._built[name] = build(self.session, self.runner)
            self._stack.addWidget(self._built[name])
        return self._built[name]

    def build_pages(self) -> None:
        """A page registers its keys as it is built."""
        for page in PAGES:
            self.page(page.name)

    def show_page(self, name: str) -> None:
        self.page_name = name
        self.rail_buttons[name].defaultAction().setChecked(True)
        self.top_bar.show_advice()
        self._stack.setCurrentWidget(self.page(name))
        self.page(name).setFocus()

    def _go_to_most_doubtful(self) -> None:
        """Unless the person is at work on a photo, or on a selection."""
        selecting = self.page_name == "Photos" and self.session.selected_count > 1
        if self.page_name not in ("Review", "Views") and not selecting:
            self.session.show_first()

    def resume(self) -> None:
        """Go on at the page and the photo at which the project was closed."""
        name, _, photo = str(QSettings().value(self._place_setting, "")).partition(" ")
        if photo.isdecimal() and int(photo) in self.session.order:
            self.session.show_photo(int(photo))
        self.show_page(name if name in self.rail_buttons else PAGES[0].name)

    def shut(self) -> None:
        QSettings().setValue(self._place_setting, f"{self.page_name} {self.session.photo_id}")
        self.hide()
        self.session.close()
