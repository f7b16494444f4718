"""The session's photos as a grid, or as the strip below the editor."""

from collections.abc import Collection

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QShowEvent

from wsolstudio.core.picture import Picture
from wsolstudio.gui.grid.tile import Tile, photo_tile
from wsolstudio.gui.grid.tile_grid import TileGrid
from wsolstudio.gui.session import Session

READ_TOGETHER = 32
MOST_TILES = 2000


class PhotoGrid(TileGrid):
    def __init__(self, session: Session, strip: bool = False) -> None:
        super().__init__(session.thumbnails, self._tile, strip)
        self._session = session
        self._order: list[int] = []
        self._tiles: dict[int, Tile] = {}
        self._following = False
        if strip:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.failed.connect(session.warn, Qt.ConnectionType.QueuedConnection)
        session.order_changed.connect(self._follow_order)
        session.photo_changed.connect(self._follow_photo)
        session.photos_edited.connect(self._forget)
        session.early.changed.connect(self._follow_early_boxes)
        session.early.show_first_in(self, self._pictures_on_screen)

    def selected_ids(self) -> list[int]:
        return [self._order[row] for row in self.selected_rows()]

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_order()
        self._follow_photo()

    def currentChanged(
        self, current: QModelIndex | QPersistentModelIndex, previous: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._following:
            self._session.show_photo(self._order[current.row()])

    def _tile(self, row: int) -> Tile:
        if self._order[row] not in self._tiles:
            if len(self._tiles) > MOST_TILES:
                self._tiles.clear()
            start = row - row % READ_TOGETHER
            unread = [
                photo_id for photo_id in self._order[start : start + READ_TOGETHER] if photo_id not in self._tiles
            ]
            for photo in self._session.project.photos.many(unread):
                self._tiles[photo.id] = photo_tile(photo, self._session.early.of(photo))
        return self._tiles[self._order[row]]

    def _pictures_on_screen(self) -> list[Picture]:
        return [tile.picture for row in self.rows_on_screen() if (tile := self.readable_tile(row))]

    def _follow_early_boxes(self, keys: Collection[str] | None) -> None:
        if stale := [photo_id for photo_id, tile in self._tiles.items() if keys is None or tile.picture.key in keys]:
            self._forget(stale)

    def _forget(self, photo_ids: Collection[int] | None) -> None:
        for photo_id in self._tiles.keys() & (self._tiles if photo_ids is None else photo_ids):
            del self._tiles[photo_id]
        self.redraw()

    def _follow_order(self) -> None:
        if self.isVisible() and self._order != self._session.order:
            selected = set(self.selected_ids())
            self._following = True
            self.set_count(len(self._session.order))
            self._order = self._session.order
            self._following = False
            self._follow_photo()
            if len(selected) > 1:
                self.select_rows([row for row, photo_id in enumerate(self._order) if photo_id in selected])

    def _follow_photo(self) -> None:
        if not self.isVisible():
            return
        if (position := self._session.position) is None:
            self.selectionModel().clear()
        # A tile that was clicked is current already. Scrolling would bring another under the pointer.
        elif (index := self.model().index(position, 0)) != self.currentIndex():
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if self.strip:
                self.scrollTo(index, TileGrid.ScrollHint.PositionAtCenter)
