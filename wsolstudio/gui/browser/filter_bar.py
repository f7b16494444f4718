"""Search, order and the size of the tiles."""

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QFrame, QLineEdit

from wsolstudio.core.photo import Order
from wsolstudio.core.wording import counted
from wsolstudio.gui.browser.photo_grid import PhotoGrid
from wsolstudio.gui.session import Session
from wsolstudio.gui.text import label
from wsolstudio.gui.theme import theme
from wsolstudio.gui.widgets.icon_label import IconLabel
from wsolstudio.gui.widgets.parts import STRETCH, choice, row, slider

TYPING_PAUSE_MS = 150


class FilterBar(QFrame):
    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self.search = QLineEdit(placeholderText="Search names and tags", clearButtonEnabled=True)
        self.search.addAction(theme.icon("magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setFixedWidth(260)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self.search.textEdited.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self._search)
        self.search.returnPressed.connect(grid.setFocus)
        self.order = choice([("Most doubt first", Order.DOUBT), ("By name", Order.NAME)], session.filter.order)
        self.order.activated.connect(self._sort)
        self.count = label(kind="muted")
        size = slider(110, 420, int(str(QSettings().value("tile_width", 190))))
        size.setToolTip("Size of the thumbnails")
        size.setFixedWidth(110)
        size.valueChanged.connect(self._resize_tiles)
        grid.set_tile_width(size.value())
        sizing = IconLabel("image-size-select-large", 16), size
        self.setLayout(row(self.search, self.order, self.count, STRETCH, *sizing, margin=8, spacing=10))
        session.order_changed.connect(self._follow)
        self._follow()

    def _search(self) -> None:
        self._pause.stop()
        self._session.set_filter(text=self.search.text())

    def _sort(self) -> None:
        self._session.set_filter(order=Order(self.order.currentData()))
        self._session.show_first()

    def _resize_tiles(self, width: int) -> None:
        self._grid.set_tile_width(width)
        QSettings().setValue("tile_width", width)

    def _follow(self) -> None:
        wanted = self._session.filter
        if not self._pause.isActive() and self.search.text() != wanted.text:
            self.search.setText(wanted.text)
        self.order.setCurrentIndex(self.order.findData(wanted.order))
        self.count.setText(counted(len(self._session.order), "photo"))
