"""Decodes photos before they are asked for, so that the next one shows at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PIL import Image
from PySide6.QtCore import QObject, QSizeF, Signal
from PySide6.QtGui import QImage

from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.canvas.lane import Lane
from wsolstudio.gui.images import to_qimage
from wsolstudio.gui.session import Session
from wsolstudio.imaging.pixels import read_pixels

SMALLEST_LEVEL = 512
PREVIEWS_KEPT = 8


@dataclass(frozen=True)
class Pixels:
    levels: tuple[QImage, ...] = ()
    """Largest first, each half the one before: Qt's scaling shimmers when it shrinks by more than that."""
    problem: str = ""

    def level_for(self, width: float) -> QImage:
        """The smallest that has a pixel for each of `width` on the screen."""
        return next((level for level in reversed(self.levels) if level.width() >= width), self.levels[0])


def decode(picture: Picture, scale: float, monitor: Monitor) -> Pixels:
    """With at least `scale` pixels for each of the original's, up to 1."""
    at_least = math.ceil(scale * min(picture.width, picture.height)) if scale < 1 else None
    images = [Image.fromarray(read_pixels(picture, at_least))]
    while max(images[-1].size) >= 2 * SMALLEST_LEVEL:
        images.append(images[-1].reduce(2))
    return Pixels(tuple(map(to_qimage, images)))


class PixelLoader(QObject):
    """Keeps a few photos at the screen's size, and the open one at full size once someone zooms in."""

    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._previews: dict[Picture, Pixels] = {}
        self._open: Picture | None = None
        self._full: Pixels | None = None
        self._full_asked = False
        self._preview_lane, self._full_lane = Lane(session, self), Lane(session, self)

    @property
    def busy(self) -> bool:
        return self._preview_lane.busy or self._full_lane.busy

    @property
    def pixels(self) -> Pixels:
        """The best that there is of the open photo."""
        return self._full or (self._previews.get(self._open) if self._open else None) or Pixels()

    def open(self, picture: Picture) -> None:
        if picture != self._open:
            self._open, self._full, self._full_asked = picture, None, False
            self._full_lane.drop_waiting()

    def fetch(self, ahead: Sequence[Picture], room: QSizeF) -> None:
        """Decode the open photo, and then those `ahead`, to fill `room` pixels of the screen."""
        self._preview_lane.drop_waiting()
        for picture in dict.fromkeys(filter(None, [self._open, *ahead])):
            if picture in self._previews:
                self._previews[picture] = self._previews.pop(picture)  # The last to be forgotten.
            else:
                scale = min(room.width() / picture.width, room.height() / picture.height)
                job, keep = partial(self._preview, picture, scale), partial(self._keep_preview, picture)
                self._preview_lane.add(job, keep, partial(self._keep_problem, picture))

    def sharpen(self, width: float) -> None:
        """Fetch the original if the open photo is spread over more pixels of the screen than it has."""
        levels = self.pixels.levels
        if self._open and levels and not self._full_asked and levels[0].width() + 1 < min(width, self._open.width):
            self._full_asked = True
            job, keep = partial(decode, self._open, 1.0), partial(self._keep_full, self._open)
            self._full_lane.add(job, keep, partial(self._keep_problem, self._open))

    def forget_problems(self) -> None:
        """The drive may be back."""
        self._previews = {picture: pixels for picture, pixels in self._previews.items() if not pixels.problem}
        self._full_asked = self._full is not None

    def _preview(self, picture: Picture, scale: float, monitor: Monitor) -> Pixels:
        # It may have been under way when it was asked for again.
        return self._previews.get(picture) or decode(picture, scale, monitor)

    def _keep_problem(self, picture: Picture, problem: str) -> None:
        self._keep_preview(picture, Pixels(problem=problem))

    def _keep_preview(self, picture: Picture, pixels: Pixels) -> None:
        self._previews[picture] = pixels
        for old in list(self._previews)[:-PREVIEWS_KEPT]:
            if old != self._open:
                del self._previews[old]
        if picture == self._open:
            self.arrived.emit()

    def _keep_full(self, picture: Picture, pixels: Pixels) -> None:
        if picture == self._open:
            self._full = pixels
            self.arrived.emit()
