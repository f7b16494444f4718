"""A scrolling grid that asks only for the tiles on screen."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import groupby

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPen, QRegion, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from wsolstudio.core.errors import StudioError
from wsolstudio.gui.grid.thumbnails import Thumbnails
from wsolstudio.gui.grid.tile import TICK, Tile, paint_caption, paint_photo, paint_tick
from wsolstudio.gui.text import tooltip
from wsolstudio.gui.theme import theme

Index = QModelIndex | QPersistentModelIndex
SCROLL_BAR_WIDTH = 14
STRIP_CELL = QSize(80, 62)


class TileGrid(QListView):
    failed = Signal(str)

    def __init__(self, thumbnails: Thumbnails, tile_at: Callable[[int], Tile], strip: bool = False) -> None:
        """A strip is one row of small tiles without captions."""
        super().__init__()
        self.thumbnails, self.tile_at, self.strip = thumbnails, tile_at, strip
        self.caption_height = 2 * self.fontMetrics().height() + 10
        self._tile_width = 190
        # Only its length matters. Qt asks a model about every row to lay it out, and this one answers without Python.
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setItemDelegate(_TileDelegate(self))
        self.setProperty("kind", "strip" if strip else "grid")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(not strip)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        if strip:
            self.setGridSize(STRIP_CELL)
            self.setFixedHeight(STRIP_CELL.height() + 1)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        else:
            self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
            self.setSelectionRectVisible(True)
        thumbnails.arrived.connect(self.redraw)

    def readable_tile(self, row: int) -> Tile | None:
        """An error that escaped from painting would leave Qt's painter open, and crash the window."""
        try:
            return self.tile_at(row)
        except StudioError as error:
            self.failed.emit(str(error))
            return None

    def redraw(self) -> None:
        self.viewport().update()

    def set_count(self, count: int) -> None:
        self.selectionModel().clear()
        if count != self._rows.rowCount():
            self._rows.setStringList([""] * count)
        self.redraw()

    def rows_on_screen(self) -> range:
        rows, screen = range(self._rows.rowCount()), self.viewport().rect()

        def first_row(test: Callable[[QRect], bool]) -> int:
            return bisect_left(rows, True, key=lambda row: test(self.visualRect(self._rows.index(row))))

        return range(
            first_row(lambda cell: cell.bottom() >= 0 and cell.right() >= 0),
            first_row(lambda cell: cell.top() > screen.bottom() or cell.left() > screen.right()),
        )

    def selected_rows(self) -> list[int]:
        return sorted({row for span in self.selected_spans() for row in span})

    def selected_spans(self) -> list[range]:
        selection = self.selectionModel().selection()
        return [range(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.size()))]

    def select_rows(self, rows: Sequence[int]) -> None:
        """These, in rising order, in place of the selection. With none, it stays."""
        selection = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            span = [row for _, row in run]
            selection.select(self._rows.index(span[0]), self._rows.index(span[-1]))
        if rows:
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def set_tile_width(self, width: int) -> None:
        """Roughly: tiles stretch to fill their row."""
        self._tile_width = width
        room = self.width() - SCROLL_BAR_WIDTH - 2
        cell = room // max(1, round(room / width))
        self.setGridSize(QSize(cell, cell * 3 // 4 + self.caption_height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.strip:
            self.set_tile_width(self._tile_width)
        super().resizeEvent(event)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())  # Qt would visit every selected row, on screen or not.

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(40)  # Qt's step is a whole tile, three to a notch of the wheel.

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            tile = self.readable_tile(index.row())
            tip = tile.tip if tile else ""
            QToolTip.showText(event.globalPos(), tooltip(tip), self.viewport(), self.visualRect(index))
            return True
        return super().viewportEvent(event)


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, grid: TileGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, colours = self._grid, theme.colours
        if not (tile := grid.readable_tile(index.row())):
            return
        gap = 2 if grid.strip else 4
        cell = QRectF(option.rect).adjusted(gap, gap, -gap, -gap)
        selected = QStyle.StateFlag.State_Selected in option.state
        hovered = QStyle.StateFlag.State_MouseOver in option.state
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent), 2) if selected else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor(colours.selection if selected else colours.raised if hovered else colours.panel))
        painter.drawRoundedRect(cell, 6, 6)
        inside = cell.adjusted(gap + 1, gap + 1, -gap - 1, -gap - 1)
        area = inside if grid.strip else inside.adjusted(0, 0, 0, -grid.caption_height + 2)
        side = 256 if area.width() * grid.devicePixelRatioF() <= 288 else 512
        paint_photo(painter, area, tile, grid.thumbnails.get(tile.picture, side), 1 if grid.strip else 2)
        if not grid.strip:
            paint_caption(painter, QRectF(area.bottomLeft(), inside.bottomRight()), tile)
        elif tile.badge == TICK:
            paint_tick(painter, area)
        painter.restore()
