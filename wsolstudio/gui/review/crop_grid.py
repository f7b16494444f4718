"""As many crops as fit without scrolling, so that what is accepted is exactly what was seen."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from wsolstudio.core.photo import PlacedBox
from wsolstudio.gui.canvas.paint import UNDECIDED, chip, chip_size, stroke, to_qrect
from wsolstudio.gui.canvas.scene import id_of
from wsolstudio.gui.review.crops import Crop, CropLoader
from wsolstudio.gui.theme import DARK, theme
from wsolstudio.gui.widgets.spotlight import dim_around

GAP = 8
SIDES = (100, 140, 190, 270)
"""The least side of a crop, at each size."""


class CropGrid(QWidget):
    reshaped = Signal()
    struck_changed = Signal()
    open_wanted = Signal()

    def __init__(self, loader: CropLoader) -> None:
        super().__init__()
        self.boxes: Sequence[PlacedBox] = ()
        self.struck: set[int] = set()
        self.place = 0
        """Of the keyboard."""
        self.at_least = 0
        """How many crops there are on all screenfuls. It need only be exact if they fit on one."""
        self._loader = loader
        self._size = 1
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        loader.arrived.connect(self.update)

    @property
    def columns(self) -> int:
        return self._shape()[0]

    @property
    def rows(self) -> int:
        return self._shape()[1]

    @property
    def most_crops(self) -> int:
        return math.prod(self._shapes()[0])

    @property
    def cell_size(self) -> QSizeF:
        return QSizeF((self.width() - GAP) // self.columns - GAP, (self.height() - GAP) // self.rows - GAP)

    @property
    def current(self) -> PlacedBox | None:
        return self.boxes[self.place] if self.boxes else None

    def cell(self, place: int) -> QRectF:
        (row, column), size = divmod(place, self.columns), self.cell_size
        return QRectF(QPointF(GAP + column * (size.width() + GAP), GAP + row * (size.height() + GAP)), size)

    def show_boxes(self, boxes: Sequence[PlacedBox]) -> None:
        self.boxes = boxes
        self.place = self.place if self.place < len(boxes) else 0
        self.update()

    def enlarge(self, by: int) -> None:
        self._size = min(max(self._size + by, 0), len(SIDES) - 1)
        self.reshaped.emit()

    def step(self, across: int, down: int) -> None:
        if 0 <= (place := self.place + across + down * self.columns) < len(self.boxes):
            self.place = place
            self.update()

    def strike(self) -> None:
        """Or take the strike back."""
        if self.current:
            self.struck ^= {id_of(self.current.box)}
            self.struck_changed.emit()
            self.update()

    def _shapes(self) -> list[tuple[int, int]]:
        """Columns and rows, from the chosen size of crop up."""
        return [
            (max(1, (self.width() - GAP) // (side + GAP)), max(1, (self.height() - GAP) // (side + GAP)))
            for side in SIDES[self._size :]
        ]

    def _shape(self) -> tuple[int, int]:
        """A few crops grow to use the room."""
        shapes = self._shapes()
        return next((shape for shape in reversed(shapes) if math.prod(shape) >= self.at_least), shapes[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for place in range(len(self.boxes)):
            if self.cell(place).contains(event.position()):
                self.place = place
                if event.button() == Qt.MouseButton.LeftButton:
                    self.strike()
                elif event.button() == Qt.MouseButton.RightButton:
                    self.open_wanted.emit()
                return

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.reshaped.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place, placed in enumerate(self.boxes):
                cell, crop = self.cell(place), self._loader.crop_of(placed)
                painter.fillRect(cell, QColor(theme.colours.raised))
                if crop and crop.image:
                    self._paint_crop(painter, cell, crop, placed)
                elif crop:
                    painter.setPen(QColor(theme.colours.muted))
                    painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, "Photo\nnot readable")
                if placed.box.id in self.struck:
                    self._paint_strike(painter, cell)
                if place == self.place:
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.setPen(QPen(QColor(theme.colours.text), 2))
                    painter.drawRoundedRect(cell.adjusted(-3, -3, 3, 3), 2, 2)

    def _paint_crop(self, painter: QPainter, cell: QRectF, crop: Crop, placed: PlacedBox) -> None:
        assert crop.image
        source = to_qrect(crop.area)
        target = QRectF(QPointF(), source.size().scaled(cell.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(cell.center())
        scale = target.width() / source.width()
        to_cell = QTransform(scale, 0, 0, scale, target.x() - scale * source.x(), target.y() - scale * source.y())
        box = to_cell.mapRect(to_qrect(placed.box.rect))
        painter.drawImage(target, crop.image)
        dim_around(painter, box, target)
        stroke(painter, box, theme.tag_colour(placed.box.tag))
        score = f"{placed.box.score:.2f}"
        area = QRectF(QPointF(), chip_size(score))
        area.moveBottomRight(cell.bottomRight() - QPointF(3, 3))
        chip(painter, area, score, UNDECIDED, QColor("white"))

    def _paint_strike(self, painter: QPainter, cell: QRectF) -> None:
        painter.fillRect(cell, QColor(16, 18, 22, 160))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(DARK.danger), 5, c=Qt.PenCapStyle.RoundCap))
        reach = min(cell.width(), cell.height()) / 5
        for arm in QPointF(reach, reach), QPointF(reach, -reach):
            painter.drawLine(cell.center() - arm, cell.center() + arm)
        painter.restore()
