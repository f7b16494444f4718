"""The boxes that a run has found so far. They are only shown: nothing is saved until the run ends."""

import pickle
import threading
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.photo import Photo
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.recent import Recent
from wsolstudio.project import Project

BATCH_MS = 100
MOST_BYTES = 48 * 2**20
"""Enough for 100,000 photos with four boxes each."""
ENTRY_BYTES = 250
"""What a photo's key and its place in the store take."""


class _Inbox:
    """Filled on the run's thread. Boxes are kept as bytes, which are small and which the collector passes over."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._packed: Recent[str, bytes] = Recent(MOST_BYTES, lambda packed: len(packed) + ENTRY_BYTES)
        self._fresh: set[str] = set()

    def put(self, key: str, boxes: Sequence[Box]) -> None:
        packed = pickle.dumps([(box.tag, tuple(map(float, box.rect))) for box in boxes])
        with self._lock:
            self._packed.put(key, packed)
            self._fresh.add(key)

    def get(self, key: str) -> list[Box]:
        with self._lock:
            packed = self._packed.get(key)
        return [Box(tag, rect) for tag, rect in pickle.loads(packed)] if packed else []

    def take_fresh(self) -> set[str]:
        with self._lock:
            fresh, self._fresh = self._fresh, set()
        return fresh


class EarlyBoxes(QObject):
    changed = Signal(object)
    """Carries the photos' keys, or None if it may be any photo. It comes at most once in `BATCH_MS`."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._run: tuple[Monitor, _Inbox] | None = None
        self._viewers: dict[QWidget, Callable[[], Iterable[Picture]]] = {}
        self._timer = QTimer(self, interval=BATCH_MS)
        self._timer.timeout.connect(self._exchange)

    def show_first_in(self, viewer: QWidget, on_screen: Callable[[], Iterable[Picture]]) -> None:
        """While `viewer` is visible, a run takes these photos next, after those of the viewers named before it."""
        self._viewers[viewer] = on_screen

    def follow(self, monitor: Monitor) -> None:
        """Of a run that has yet to start."""
        inbox = _Inbox()
        self._run, monitor.on_boxes = (monitor, inbox), inbox.put
        self._timer.start()

    def drop(self) -> None:
        if self._run:
            self._run = None
            self._timer.stop()
            self.changed.emit(None)

    def of(self, photo: Photo) -> tuple[Box, ...]:
        """Only for tags that have no box, and never on a photo that a person has finished or corrected."""
        if not self._run or photo.reviewed or any(box.state is BoxState.EDITED for box in photo.boxes):
            return ()
        boxes = tuple(box for box in self._run[1].get(photo.picture.key) if box.tag in photo.unboxed_tags)
        return boxes if boxes and not self._project.boxes.rejected(photo.id) else ()

    def _exchange(self) -> None:
        assert self._run
        monitor, inbox = self._run
        if fresh := inbox.take_fresh():
            self.changed.emit(fresh)
        showing = (on_screen() for viewer, on_screen in self._viewers.items() if viewer.isVisible())
        monitor.prefer(dict.fromkeys(picture.key for pictures in showing for picture in pictures))
