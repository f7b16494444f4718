"""Winds the views back through the rounds of co-training."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from wsolstudio.gui.canvas.bench import Bench
from wsolstudio.gui.canvas.keys import Keys


class RoundSlider(QSlider):
    def __init__(self, bench: Bench, keys: Keys, group: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._bench = bench
        self.setRange(0, 0)
        self.setPageStep(1)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip("Round of co-training  (, and .)")
        self.actionTriggered.connect(lambda: bench.update(rounds_back=self.maximum() - self.sliderPosition()))
        keys.add(group, "Earlier round", ",", lambda: self.triggerAction(self.SliderAction.SliderSingleStepSub))
        keys.add(group, "Later round", ".", lambda: self.triggerAction(self.SliderAction.SliderSingleStepAdd))
        bench.changed.connect(self._refresh)

    def reading(self) -> str:
        return f"{self.value()}/{self.maximum()}" if self.maximum() else ""

    def _refresh(self) -> None:
        if scene := self._bench.scene:
            self.setRange(min(1, scene.rounds), scene.rounds)
            self.setValue(scene.round + 1)
