"""A figure of the training, step by step."""

from collections.abc import Sequence

import pyqtgraph as pg

from wsolstudio.gui.theme import theme


class Curve(pg.PlotWidget):
    def __init__(self, colour: str, span: tuple[float, float] | None = None) -> None:
        super().__init__(enableMenu=False)
        self._colour = colour
        self._line = self.plot(antialias=True, connect="finite")
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.hideAxis("bottom")
        self.showGrid(y=True, alpha=0.15)
        self.getAxis("left").enableAutoSIPrefix(False)
        self.getAxis("left").setStyle(maxTickLevel=0)
        self.setMinimumHeight(110)
        if span:
            self.setYRange(*span)
        theme.changed.connect(self._recolour)
        self._recolour()

    def show_values(self, values: Sequence[float]) -> None:
        self._line.setData(list(values), symbol="o" if len(values) < 12 else None)

    def _recolour(self) -> None:
        colours = theme.colours
        colour = getattr(colours, self._colour)
        self.setBackground(colours.panel)
        self.getAxis("left").setPen(colours.muted)
        self.getAxis("left").setTextPen(colours.muted)
        self._line.setPen(colour, width=2)
        self._line.setSymbolBrush(colour)
        self._line.setSymbolPen(None)
        self._line.setSymbolSize(7)
