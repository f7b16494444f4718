"""Short ways to say common layouts and controls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLayout,
    QPushButton,
    QSlider,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from wsolstudio.gui.text import label
from wsolstudio.gui.theme import theme

STRETCH = None
Part = QWidget | QLayout | None
Item = Part | tuple[Part, int]
"""Alone, or with its share of the spare room."""


def _fill[Box: QBoxLayout](layout: Box, items: Iterable[Item], margin: int, spacing: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(share or 1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _fill(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, margin, spacing)


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setSpacing(8)
    layout.setHorizontalSpacing(14)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields:
        add_field(layout, name, field)
    return layout


def add_field(layout: QFormLayout, name: str, field: QWidget | QLayout) -> None:
    caption = label(name, "muted")
    caption.setMinimumHeight(field.sizeHint().height() if name else 0)  # Level with the field's text.
    layout.addRow(caption, field)


def frame(kind: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("kind", kind)
    widget.setLayout(layout)
    return widget


def card(heading: str, *items: Item) -> QFrame:
    return frame("card", column(label(heading, "heading"), *items, margin=14, spacing=10))


def button(text: str, run: Callable[[], object], icon: str = "", primary: bool = False, tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setAutoDefault(False)
    widget.setToolTip(tip)
    dress(widget, icon, primary)
    widget.clicked.connect(lambda: run())
    return widget


def dress(widget: QPushButton, icon: str, primary: bool) -> None:
    widget.setProperty("kind", "primary" if primary else "")
    if icon:
        widget.setIcon(theme.icon(icon, "on_accent" if primary else "text"))
        widget.setIconSize(QSize(22, 17))  # Qt leaves no gap before the text.


def choice(options: Iterable[tuple[str, object]] = (), current: object = None) -> QComboBox:
    """Of (what is shown, value)."""
    widget = QComboBox()
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(12)
    set_choices(widget, options, current)
    return widget


def set_choices(widget: QComboBox, options: Iterable[tuple[str, object]], current: object = None) -> None:
    with QSignalBlocker(widget):
        widget.clear()
        for text, value in options:
            widget.addItem(text, value)
            if value == current:
                widget.setCurrentIndex(widget.count() - 1)


def number(low: int, high: int, value: int, suffix: str = "") -> QSpinBox:
    widget = QSpinBox(minimum=low, maximum=high, value=value, suffix=suffix)
    widget.setKeyboardTracking(False)
    return widget


def slider(low: int, high: int, value: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setValue(value)
    return widget


def table(*headers: str, stretch: int = 0) -> QTreeWidget:
    """Flat rows. One column takes the spare width."""
    widget = QTreeWidget()
    widget.setHeaderLabels(list(headers))
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setAllColumnsShowFocus(True)
    widget.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    widget.header().setStretchLastSection(False)
    widget.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    widget.header().setSectionResizeMode(stretch, QHeaderView.ResizeMode.Stretch)
    return widget


def items_of(view: QTreeWidget) -> list[QTreeWidgetItem]:
    return [item for place in range(view.topLevelItemCount()) if (item := view.topLevelItem(place))]


@contextmanager
def keeping_place(view: QTreeWidget) -> Iterator[None]:
    """Empty a table to fill it again. Its scrolling stays, and so does its selection, by the first column."""
    scrolled, selected = view.verticalScrollBar().value(), {item.text(0) for item in view.selectedItems()}
    view.clear()
    yield
    for item in items_of(view):
        if item.text(0) in selected:
            item.setSelected(True)
    view.doItemsLayout()
    view.verticalScrollBar().setValue(scrolled)
