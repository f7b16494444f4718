"""From the picture as an annotation tool saw it to the upright original."""

from dataclasses import dataclass

from wsolstudio.core.box import Rect
from wsolstudio.core.picture import Picture
from wsolstudio.formats.outlines import Outline, mask_window
from wsolstudio.imaging.masks import encode_mask

LONGEST_MASK_SIDE = 2048


@dataclass(frozen=True)
class Frame:
    across: float
    down: float
    """The original's pixels to one of the annotations' units."""
    picture: Picture
    turn: int = 1
    """An EXIF orientation from 5 to 8, which swap the sides, if the tool ignored it."""

    def to_picture(self, rect: Rect) -> Rect:
        x0, y0, x1, y1 = self._swapped(rect)
        return self._mirrored((x0 * self.across, y0 * self.down, x1 * self.across, y1 * self.down))

    def mask(self, outline: Outline, rect: Rect) -> bytes | None:
        """`Box.mask` for a rect of the original. None if the outline misses it, or only repeats it."""
        left, top, right, bottom = window = mask_window(rect)
        columns, rows = min(right - left, LONGEST_MASK_SIDE), min(bottom - top, LONGEST_MASK_SIDE)
        x0, y0, x1, y1 = self._mirrored(window)
        stated = self._swapped((x0 / self.across, y0 / self.down, x1 / self.across, y1 / self.down))
        mask = outline.mask(stated, rows, columns).T if self.turn > 4 else outline.mask(stated, columns, rows)
        mask = mask[:: -1 if self.turn in (7, 8) else 1, :: -1 if self.turn in (6, 7) else 1]
        return encode_mask(mask) if mask.any() and not mask[1:-1, 1:-1].all() else None

    def _swapped(self, rect: Rect) -> Rect:
        return (rect[1], rect[0], rect[3], rect[2]) if self.turn > 4 else rect

    def _mirrored(self, rect: Rect) -> Rect:
        x0, y0, x1, y1 = rect
        if self.turn in (6, 7):
            x0, x1 = self.picture.width - x1, self.picture.width - x0
        if self.turn in (7, 8):
            y0, y1 = self.picture.height - y1, self.picture.height - y0
        return x0, y0, x1, y1
