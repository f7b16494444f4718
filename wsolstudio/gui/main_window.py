"""Shows the start page or one project."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from wsolstudio.core.errors import StudioError
from wsolstudio.gui.actions import Actions
from wsolstudio.gui.dialogs.errand import ErrandDialog
from wsolstudio.gui.dialogs.shortcuts import ShortcutsDialog
from wsolstudio.gui.start import places
from wsolstudio.gui.start.page import StartPage
from wsolstudio.gui.theme import app_icon, theme
from wsolstudio.gui.widgets.job_dialog import JobDialog
from wsolstudio.gui.widgets.path_field import ask_folder
from wsolstudio.gui.widgets.toast import Toast

if TYPE_CHECKING:
    from wsolstudio.gui.workspace import Workspace

NAME = "WSOL Studio"
MENUS = ("File", "Edit", "Go", "Run", "View", "Help")


class MainWindow(QMainWindow):
    """Whatever needs a project is imported when one is opened, so that the start page is up at once."""

    failed = Signal(str)
    """For an error that nothing caught. It may come from any thread, or from the midst of painting."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.commands = Actions()
        add = partial(self.commands.add, self)
        choose = add("File", "Open a folder or a project…", "Ctrl+O", self._choose, "folder-open-outline")
        sample = add("File", "Try the sample", "", self._try_sample, "sail-boat")
        self._cache = add("File", "Cache…", "", self._show_cache, "database-outline")
        self._close = add("File", "Close the project", "Ctrl+W", self.close_project)
        add("File", "Quit", "Ctrl+Q", self.close)
        add("View", "Light or dark", "Ctrl+Shift+T", self._switch_theme, "theme-light-dark")
        add("View", "Full screen", "F11", self._switch_full_screen, "fullscreen")
        add("Help", "Keys", ["F1", "Ctrl+/"], self._show_keys, "keyboard-outline")
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        self.start_page = StartPage(choose, sample, self.open_path)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start_page)
        self.setCentralWidget(self._stack)
        self.toast = Toast(self)
        self.failed.connect(lambda text: self.toast.tell(text, True), Qt.ConnectionType.QueuedConnection)
        self.setAcceptDrops(True)
        self.setWindowIcon(app_icon())
        self._follow_project()
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(QSize(1500, 940)) * 0.94)

    def open_path(self, path: Path) -> None:
        """A project, or photos to make one of."""
        from wsolstudio.project import Project

        path = path.absolute()
        made = places.project_made_of(path)
        if not path.exists():
            self.toast.tell(f"There is no folder {path}. If it is on another drive, connect it.", True)
        elif Project.exists(path):
            self.open_project(path)
        elif made and Project.exists(made):
            self.open_project(made, "This folder has a project already. File > Import again brings in what is new.")
        else:
            from wsolstudio.gui.start.import_dialog import ImportDialog

            dialog = ImportDialog(self, path)
            dialog.imported.connect(self.open_project)
            dialog.open()

    def open_project(self, folder: Path, news: str = "") -> None:
        from wsolstudio.gui.workspace import Workspace
        from wsolstudio.project import Project

        if self.workspace and self.workspace.session.project.folder == folder.resolve():  # A run may be under way.
            self.toast.tell(news or "This project is open already.")
            return
        try:
            workspace = Workspace(Project(folder))
        except StudioError as error:
            self.toast.tell(str(error), True)
            return
        self.close_project()
        self.workspace = workspace
        workspace.session.message.connect(self.toast.tell)
        workspace.runner.began.connect(self.toast.hide)  # It may say why the last run failed.
        self._stack.setCurrentIndex(self._stack.addWidget(workspace))
        workspace.resume()
        places.remember_opened(folder)
        self._follow_project()
        if news:
            self.toast.tell(news)

    def close_project(self) -> None:
        if self.workspace:
            workspace, self.workspace = self.workspace, None
            workspace.shut()
            self._stack.removeWidget(workspace)
            workspace.deleteLater()
            self.toast.hide()
            self._follow_project()

    def closeEvent(self, event: QCloseEvent) -> None:
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        for dialog in self.findChildren(JobDialog):
            dialog.stop()
        self.close_project()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            _accept_as_copy(event)
            self.open_path(paths[0])
        else:
            self.toast.tell("Drop one folder, such as the one that holds all of these.", True)

    def _registries(self) -> list[Actions]:
        return [self.workspace.session.actions, self.commands] if self.workspace else [self.commands]

    def _follow_project(self) -> None:
        self.setWindowTitle(f"{self.workspace.session.project.folder.name} - {NAME}" if self.workspace else NAME)
        self._close.setEnabled(self.workspace is not None)
        for name, menu in self._menus.items():
            menu.clear()
            menu.addActions(self.commands.groups.get(name, []))
            if self.workspace and (project_actions := self.workspace.session.actions.groups.get(name)):
                # In the File menu, between the ways in and the ways out.
                menu.insertSeparator(self._cache)
                menu.insertActions(self._cache, project_actions)
                menu.insertSeparator(self._cache)
            menu.menuAction().setVisible(not menu.isEmpty())

    def _choose(self) -> None:
        if folder := ask_folder(self, "Open a folder of photos, or a project"):
            self.open_path(folder)

    def _try_sample(self) -> None:
        from wsolstudio.gui.start.sample import make_sample_project

        make = partial(make_sample_project, places.home_of_projects())
        ErrandDialog(self, "The sample", make, self.open_project).open()

    def _show_cache(self) -> None:
        from wsolstudio.gui.dialogs.cache import CacheDialog

        CacheDialog(self).open()

    def _show_keys(self) -> None:
        if self.workspace:
            self.workspace.build_pages()
        ShortcutsDialog(self, *self._registries()).open()

    def _switch_theme(self) -> None:
        theme.apply(not theme.dark)
        QSettings().setValue("theme", "dark" if theme.dark else "light")

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)


def _accept_as_copy(event: QDropEvent) -> None:
    """A file manager may delete what it is told has been moved."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(event.dropAction() != Qt.DropAction.MoveAction)
