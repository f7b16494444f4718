import gc
import weakref

from PySide6.QtCore import QObject

from wsolstudio.gui.collector import Collector


class Cycle:
    def __init__(self):
        self.itself = self


def test_cycles_are_collected_on_the_timer_and_modules_are_not_looked_through():
    owner = QObject()
    collector = Collector(owner)
    try:
        collector.timeout.emit()
        assert not any(each is Cycle for each in gc.get_objects())
        cycles = [weakref.ref(Cycle()) for _ in range(2 * gc.get_threshold()[0])]
        assert all(cycle() for cycle in cycles)
        collector.timeout.emit()
        assert not any(cycle() for cycle in cycles)
    finally:
        collector.stop()
        gc.unfreeze()
        gc.enable()
