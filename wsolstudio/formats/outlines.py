"""Objects' outlines as annotations hold them. They become masks only for the photos that are imported."""

import math
import re
from array import array
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wsolstudio.core.box import Box, Rect
from wsolstudio.imaging.masks import decode_mask

Mask = NDArray[np.bool_]

_PACKED_RUN = re.compile(r"[P-o]{0,7}[0-O]")


@dataclass(frozen=True, slots=True)
class Polygons:
    parts: tuple[array[float], ...]
    """Each is x, y, x, y and so on. As lists, those of a large file would fill the memory."""

    def mask(self, window: Rect, columns: int, rows: int) -> Mask:
        from pycocotools import mask as coco_masks

        x0, y0, x1, y1 = window
        shape = np.array([columns, rows])
        points = ((np.reshape(part, (-1, 2)) - (x0, y0)) * shape / (x1 - x0, y1 - y0) for part in self.parts)
        # The library's memory grows with the length of the edges.
        bounded = [np.nan_to_num(part).clip(-shape, 2 * shape).ravel().tolist() for part in points]
        packed = coco_masks.merge(coco_masks.frPyObjects(bounded, rows, columns))
        return RunLengths(packed["counts"].decode(), rows).mask((0, 0, columns, rows), columns, rows)


@dataclass(frozen=True, slots=True)
class RunLengths:
    """COCO's: background and object take turns, down each column of the whole picture."""

    counts: str | array[int]
    height: int

    def mask(self, window: Rect, columns: int, rows: int) -> Mask:
        """Unlike pycocotools, it needs no memory for the rest of the picture, and is safe on damaged counts."""
        x0, y0, x1, y1 = window
        xs = np.floor(x0 + (np.arange(columns) + 0.5) * (x1 - x0) / columns)
        ys = np.floor(y0 + (np.arange(rows) + 0.5) * (y1 - y0) / rows)
        ends = np.cumsum(_unpacked(self.counts) if isinstance(self.counts, str) else self.counts, dtype=float)
        return (
            np.searchsorted(ends, (xs[:, None] * self.height + ys).ravel(), "right").reshape(columns, rows).T % 2 == 1
        )


Outline = Polygons | RunLengths


def _unpacked(counts: str) -> list[int]:
    """A run is a signed number of five bits a letter. From the fourth on, it is added to the last run of its kind."""
    runs: list[int] = []
    for letters in _PACKED_RUN.findall(counts):
        value = sum((ord(letter) - 48) % 32 << 5 * place for place, letter in enumerate(letters))
        value -= 32 ** len(letters) * (letters[-1] >= "@")
        runs.append(value + runs[-2] if len(runs) > 2 else value)
    return runs


def read_segmentation(segmentation: Any) -> Outline | None:
    """None unless it is in one of COCO's forms."""
    try:
        if isinstance(segmentation, dict):
            counts, (height, _) = segmentation["counts"], segmentation["size"]
            return RunLengths(counts if isinstance(counts, str) else array("I", counts), array("I", [height])[0])
        parts = tuple(array("f", part) for part in segmentation if len(part) >= 6 and len(part) % 2 == 0)
    except KeyError, TypeError, ValueError, OverflowError:
        return None
    return Polygons(parts) if parts else None


def mask_window(rect: Rect) -> tuple[int, int, int, int]:
    """The whole pixels that a box's mask covers."""
    return math.floor(rect[0]), math.floor(rect[1]), math.ceil(rect[2]), math.ceil(rect[3])


def mask_record(box: Box, width: int, height: int) -> dict[str, Any]:
    """COCO's fields for a box's mask, as run lengths, which keep holes and thin parts that polygons lose."""
    if box.mask is None:
        return {}
    from pycocotools import mask as coco_masks

    left, top, right, bottom = mask_window(box.rect)
    levels = Image.fromarray(decode_mask(box.mask).astype(np.uint8) * 255)
    inside = np.asarray(levels.resize((right - left, bottom - top), Image.Resampling.BILINEAR)) > 127
    whole = np.zeros((height, width), np.uint8, order="F")
    whole[top:bottom, left:right] = inside if inside.any() else 1  # COCOeval would never match an object of no area.
    encoded = coco_masks.encode(whole)
    return {
        "segmentation": {"size": [height, width], "counts": encoded["counts"].decode()},
        "area": int(coco_masks.area(encoded)),
    }
