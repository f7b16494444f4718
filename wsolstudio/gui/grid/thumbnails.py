"""Makes thumbnails off the window's thread, those asked for last first."""

import threading
from contextlib import suppress

from PIL import Image
from PySide6.QtCore import QObject, QThreadPool, Signal
from PySide6.QtGui import QImage, QPixmap

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.gui.images import to_qimage
from wsolstudio.gui.recent import Recent
from wsolstudio.gui.worker import STACK_BYTES
from wsolstudio.imaging.thumbnails import thumbnail

MOST_WAITING = 300
MOST_BYTES = 160 * 2**20
THREADS = 2

Wish = tuple[Picture, int]


class Thumbnails(QObject):
    arrived = Signal()
    _made = Signal(object, QImage)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._kept: Recent[Wish, QPixmap] = Recent(MOST_BYTES, lambda pixmap: 4 * pixmap.width() * pixmap.height())
        self._asked: set[Wish] = set()
        self._waiting: list[Wish] = []
        self._lock = threading.Lock()
        self._pool = QThreadPool(self, maxThreadCount=THREADS, stackSize=STACK_BYTES)
        self._made.connect(self._keep)

    def get(self, picture: Picture, side: int) -> QPixmap | None:
        """None until `arrived`. A null pixmap if the photo cannot be read."""
        wish = picture, side
        if (pixmap := self._kept.get(wish)) is not None:
            return pixmap
        if wish not in self._asked:
            self._asked.add(wish)
            with self._lock:
                self._waiting.append(wish)
                if len(self._waiting) > MOST_WAITING:  # The oldest has long been scrolled past.
                    self._asked.discard(self._waiting.pop(0))
                    return None
            self._pool.start(self._make_one)
        return None

    def retry_failures(self) -> None:
        """Their drive may be back."""
        self._kept.forget_if(QPixmap.isNull)

    def stop(self) -> None:
        self._pool.clear()
        self._pool.waitForDone()
        self._kept.forget_if(lambda pixmap: True)

    def _make_one(self) -> None:
        with self._lock:
            wish = self._waiting.pop()
        image = QImage()
        try:
            with suppress(StudioError):
                image = to_qimage(Image.fromarray(thumbnail(*wish)))
        finally:
            self._made.emit(wish, image)

    def _keep(self, wish: Wish, image: QImage) -> None:
        self._asked.discard(wish)
        self._kept.put(wish, QPixmap.fromImage(image))
        self.arrived.emit()
