"""Collects garbage on the window's thread only: a collection on a worker may destroy a QObject there, and crash."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 500


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._module_count = 0
        self.timeout.connect(self._collect)
        self.start(INTERVAL_MS)

    def _collect(self) -> None:
        if len(sys.modules) != self._module_count:
            # What imports make lasts, and looking through it would stall each full collection for 0.1 s.
            self._module_count = len(sys.modules)
            gc.freeze()
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(max(generation for generation in range(3) if due[generation]))
