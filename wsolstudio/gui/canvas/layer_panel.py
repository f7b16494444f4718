"""A switch, a legend and a key for each layer, and the sliders that some have."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSettings, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSlider, QWidget

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.keys import Keys
from wsolstudio.gui.canvas.layers.layer import Layer
from wsolstudio.gui.canvas.layers.stack import Stack
from wsolstudio.gui.canvas.round_slider import RoundSlider
from wsolstudio.gui.text import label

GROUP = "Layers"


class Legend(QWidget):
    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self._layer = layer
        self.setFixedSize(26, 16)
        self.setToolTip(layer.legend)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            self._layer.draw_legend(painter, QRectF(self.rect()).adjusted(1, 2, -2, -2))


class LayerPanel(QWidget):
    def __init__(self, bench: Bench, stack: Stack, keys: Keys) -> None:
        super().__init__()
        self._bench = bench
        self._stack = stack
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(3, 1)
        self._rows: dict[Layer, list[QWidget]] = {}
        self._switches: dict[Layer, QCheckBox] = {}
        for layer in reversed(stack.bottom_first):
            if layer.key:
                self._add_row(layer, keys)

        self.opacity, self.rounds, self.count = QSlider(), RoundSlider(bench, keys, GROUP), QSlider()
        self.opacity.setRange(5, 100)
        self.opacity.setValue(round(100 * stack.heat.opacity()))
        self.opacity.valueChanged.connect(lambda percent: stack.heat.setOpacity(percent / 100))
        self.count.setRange(1, stack.proposals.limit)
        self.count.setValue(stack.proposals.limit)
        self.count.actionTriggered.connect(lambda: stack.proposals.set_limit(self.count.sliderPosition()))
        self._add_slider(stack.heat, self.opacity, "Opacity of the heat", lambda: f"{self.opacity.value()}%")
        self._add_slider(stack.views, self.rounds, self.rounds.toolTip(), self.rounds.reading)
        self._add_slider(stack.proposals, self.count, "How many of the best", lambda: str(self.count.value()))
        bench.changed.connect(self._refresh)

    def _add_row(self, layer: Layer, keys: Keys) -> None:
        switch = self._switches[layer] = QCheckBox(layer.title)
        switch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        switch.setToolTip(layer.legend)
        setting = f"layers/{layer.title}"
        layer.setVisible(bool(QSettings().value(setting, layer.isVisible(), bool)))
        switch.setChecked(layer.isVisible())
        switch.toggled.connect(layer.setVisible)
        switch.toggled.connect(lambda shown: QSettings().setValue(setting, shown))
        keys.add(GROUP, f"Show or hide {layer.title.lower()}", layer.key, switch.toggle)
        self._rows[layer] = [label(layer.key, "muted"), switch, Legend(layer)]
        for column, widget in enumerate(self._rows[layer]):
            self._grid.addWidget(widget, len(self._rows) - 1, column)

    def _add_slider(self, layer: Layer, slider: QSlider, tip: str, reading: Callable[[], str]) -> None:
        slider.setOrientation(Qt.Orientation.Horizontal)
        slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        slider.setToolTip(tip)
        slider.actionTriggered.connect(partial(self._reveal, layer))
        value = label(reading(), "muted")
        value.setFixedWidth(value.fontMetrics().horizontalAdvance("100%"))
        value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for signal in slider.valueChanged, slider.rangeChanged:
            signal.connect(lambda *_: value.setText(reading()))
        row = list(self._rows).index(layer)
        self._grid.addWidget(slider, row, 3)
        self._grid.addWidget(value, row, 4)
        self._rows[layer] += [slider, value]

    def _reveal(self, layer: Layer, slider_action: int) -> None:
        self._switches[layer].setChecked(True)

    def _refresh(self) -> None:
        scene = self._bench.scene
        for layer, widgets in self._rows.items():
            for widget in widgets:
                widget.setEnabled(scene is not None and layer.has_content(scene))
        for widget in self._rows[self._stack.known]:
            widget.setVisible(widget.isEnabled())
        if scene and scene.seen:
            self.count.setMaximum(max(1, len(scene.seen.proposals)))
            self.count.setValue(self._stack.proposals.limit)
