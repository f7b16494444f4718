"""Arithmetic on arrays of rects, shaped (n, 4)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wsolstudio.core.box import Rect

Floats = NDArray[np.float64]


def as_rects(rects: ArrayLike) -> Floats:
    return np.asarray(rects, dtype=np.float64).reshape(-1, 4)


def areas(rects: ArrayLike) -> Floats:
    array = as_rects(rects)
    return (array[:, 2] - array[:, 0]) * (array[:, 3] - array[:, 1])


def intersections(first: ArrayLike, second: ArrayLike) -> Floats:
    """(n, m) areas."""
    a, b = as_rects(first)[:, None], as_rects(second)[None]
    sides = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(min=0)
    return sides[..., 0] * sides[..., 1]


def ious(first: ArrayLike, second: ArrayLike) -> Floats:
    """(n, m) intersections over unions; 0 where both are empty."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second)[None] - shared, 1e-12)


def iou(first: Rect, second: Rect) -> float:
    return float(ious(first, second)[0, 0])


def clip(rect: Rect, width: float, height: float) -> Rect:
    """The part of the rect that is inside the photo, with its corners in order."""
    x0, x1 = sorted(min(max(float(x), 0.0), float(width)) for x in rect[0::2])
    y0, y1 = sorted(min(max(float(y), 0.0), float(height)) for y in rect[1::2])
    return x0, y0, x1, y1
