"""Cuts boxes out of their photos, with some of what is around them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PIL import Image
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from wsolstudio.core.box import Rect
from wsolstudio.core.geometry import clip
from wsolstudio.core.photo import PlacedBox
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.gui.canvas.lane import Lane
from wsolstudio.gui.images import to_qimage
from wsolstudio.gui.session import Session
from wsolstudio.imaging.pixels import read_pixels

CONTEXT = 1.3
"""A box that holds only part of its object is known by what lies outside it."""


@dataclass(frozen=True)
class Crop:
    image: QImage | None = None
    """None if the photo cannot be read."""
    area: Rect = (0, 0, 0, 0)
    """Of the photo."""


def surroundings(rect: Rect, picture: Picture) -> Rect:
    """A square around the rect, slid into the photo as far as it goes."""
    side = max(rect[2] - rect[0], rect[3] - rect[1], 1) * CONTEXT
    x = max(0, min((rect[0] + rect[2] - side) / 2, picture.width - side))
    y = max(0, min((rect[1] + rect[3] - side) / 2, picture.height - side))
    return clip((x, y, x + side, y + side), picture.width, picture.height)


def cut(picture: Picture, rect: Rect, side: int) -> Crop:
    x0, y0, x1, y1 = area = surroundings(rect, picture)
    scale = side / max(x1 - x0, y1 - y0)
    image = Image.fromarray(read_pixels(picture, math.ceil(scale * min(picture.width, picture.height))))
    across, down = image.width / picture.width, image.height / picture.height
    size = math.ceil((x1 - x0) * scale), math.ceil((y1 - y0) * scale)
    source = clip((x0 * across, y0 * down, x1 * across, y1 * down), *image.size)
    return Crop(to_qimage(image.resize(size, Image.Resampling.BICUBIC, source)), area)


class CropLoader(QObject):
    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._lane = Lane(session, self)
        self._crops: dict[tuple[int, Rect, int], Crop] = {}
        self._side = 0

    def crop_of(self, placed: PlacedBox) -> Crop | None:
        return self._crops.get(self._key(placed))

    def fetch(self, boxes: Sequence[PlacedBox], side: int) -> None:
        """Keep the crops of these boxes, and of no others."""
        self._side = side
        keys = dict.fromkeys(map(self._key, boxes))
        self._crops = {key: crop for key, crop in self._crops.items() if key in keys}
        self._lane.drop_waiting()
        for key in keys:
            if key not in self._crops:
                keep = partial(self._keep, key)
                self._lane.add(partial(self._cut, *key), keep, partial(self._keep_nothing, key))

    def _key(self, placed: PlacedBox) -> tuple[int, Rect, int]:
        return placed.photo_id, placed.box.rect, self._side

    def _cut(self, photo_id: int, rect: Rect, side: int, monitor: Monitor) -> Crop:
        return cut(self._session.project.photos.get(photo_id).picture, rect, side)

    def _keep(self, key: tuple[int, Rect, int], crop: Crop) -> None:
        self._crops[key] = crop
        self.arrived.emit()

    def _keep_nothing(self, key: tuple[int, Rect, int], _problem: str) -> None:
        self._keep(key, Crop())
