"""Places the sidebar, the grid and its bars."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from wsolstudio.gui.browser.filter_bar import FilterBar
from wsolstudio.gui.browser.photo_grid import PhotoGrid
from wsolstudio.gui.browser.selection_bar import SelectionBar
from wsolstudio.gui.browser.sidebar import Sidebar
from wsolstudio.gui.session import Session
from wsolstudio.gui.widgets.empty_state import OrEmpty
from wsolstudio.gui.widgets.parts import button, column, row


class BrowserPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.grid, self.sidebar = PhotoGrid(session), Sidebar(session)
        self.filters, self.selection = FilterBar(session, self.grid), SelectionBar(session, self.grid)
        self.show_all = button("Show all photos", session.clear_filter)
        self.content = OrEmpty(self.grid, "image-search-outline", self.show_all)
        grid_area = row(self.content)
        grid_area.setContentsMargins(4, 0, 0, 0)
        self.setLayout(
            row(self.sidebar, (column(self.filters, (grid_area, 1), self.selection, spacing=0), 1), spacing=0)
        )
        self.setFocusProxy(self.grid)
        self.grid.doubleClicked.connect(self._open)

        actions = session.actions
        actions.add(self, "Photos", "Search", "Ctrl+F", self.filters.search.setFocus)
        actions.add(self, "Photos", "Add a tag to the selection", "Ctrl+T", self.selection.new_tag.setFocus)
        actions.add(self, "Photos", "Accept the selection's boxes", "Ctrl+Return", self.selection.accept_boxes)
        actions.add_answer(self.grid, "Photos", "Open in Review", ["Return", "Enter"], self._open)
        actions.describe("Photos", "Select all", "Ctrl+A")
        actions.describe("Photos", "Select several", "Drag, Ctrl+click, Shift+click")
        session.order_changed.connect(self._follow)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        if self._session.filter.state or self._session.filter.tag:  # Edits elsewhere may have changed what passes.
            self._session.refilter(self._session.position or 0)

    def _open(self) -> None:
        if self._session.photo_id is not None:
            self._session.open_photo(self._session.photo_id)

    def _follow(self) -> None:
        narrowed = bool(self._session.filter.words)
        self.show_all.setVisible(narrowed)
        if self._session.order:
            self.content.show_content()
        elif narrowed:
            self.content.show_empty("No photo matches", f"The filter is: {self._session.filter.words}")
        else:
            self.content.show_empty("This project has no photos yet", "Choose File, then Add photos.")
