"""Frames of video clips, by their exact number.

OpenCV's own seeking turns a number into a time by the average rate, which lands elsewhere in a clip whose rate varies,
as a phone's does. So a seek is only a jump: where it landed is looked up among the times of the clip's packets.
"""

import hashlib
import math
import os
import threading
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wsolstudio.core.picture import Picture
from wsolstudio.imaging.files import Unreadable, check_size, reading
from wsolstudio.imaging.identity import content_key

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # A damaged clip is reported once, in words.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)

_NEAR_FRAMES = 48
"""Decoding forward this far is no slower than a jump."""
_SAME_MILLISECONDS = 0.01


@dataclass(frozen=True)
class _Index:
    digest: bytes
    """Of the coded frames and their rotation."""
    times: list[float]
    """Of each frame, in milliseconds."""
    can_jump: bool
    """The times tell the frames apart. Otherwise they can only be counted from the start."""


def sample_frames(path: Path, step: int | None = None) -> list[tuple[Picture, float]]:
    """Every `step`th frame from frame 0, by default one a second, each with its time in seconds."""
    with reading(path):
        first, index = _Reader(path).read(0), _index_clip(path)
    if first is None or not index.times:
        raise Unreadable(path, "it is damaged, or its kind of video is not supported")
    height, width = first.shape[:2]
    seconds = max(index.times) / 1000
    rate = (len(index.times) - 1) / seconds if seconds > 0 else 25
    frames = range(0, len(index.times), step or max(1, round(rate)))
    keys = (content_key(hashlib.sha256(index.digest + str(frame).encode()).digest()) for frame in frames)
    return [
        (Picture(key, path, width, height, frame), index.times[frame] / 1000)
        for key, frame in zip(keys, frames, strict=True)
    ]


def read_frame(path: Path, frame: int) -> NDArray[np.uint8]:
    status = path.stat()
    reader = _open_reader(path, status.st_mtime_ns, status.st_size)
    with reader.lock:
        pixels = reader.read(frame)
    if pixels is None:
        raise Unreadable(path, f"its frame {frame} is missing or damaged")
    return np.ascontiguousarray(pixels[..., ::-1])


@lru_cache(maxsize=4)
def _open_reader(path: Path, modified: int, size: int) -> _Reader:
    """Frames are mostly asked for in order, so the last few clips stay open where they were."""
    return _Reader(path)


def _capture(path: Path, *parameters: int) -> cv2.VideoCapture:
    text = str(path.absolute())
    name: Any = text if text.isprintable() else os.fsencode(text)  # OpenCV crashes on a name that is not Unicode.
    capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, list(parameters))
    if not capture.isOpened():
        raise Unreadable(path, "it is damaged, or not a video")
    check_size(path, int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    return capture


def _index_clip(path: Path) -> _Index:
    """From its packets, without decoding them, if they are true to its frames."""
    packets, times = _capture(path, cv2.CAP_PROP_FORMAT, -1), []
    digest = hashlib.sha256(str(_capture(path).get(cv2.CAP_PROP_ORIENTATION_META)).encode())
    while (packet := packets.read()[1]) is not None:
        digest.update(packet.data)
        times.append(packets.get(cv2.CAP_PROP_POS_MSEC))
    times.sort()
    # They are not in a clip that was trimmed without coding it again, or cut short, nor in some old containers.
    if not (_rises(times) and _ends_agree(path, times)):
        times = list(_frame_times(_capture(path)))
    return _Index(digest.digest(), times, _rises(times))


def _frame_times(capture: cv2.VideoCapture) -> Iterator[float]:
    while capture.grab():
        yield capture.get(cv2.CAP_PROP_POS_MSEC)


def _rises(times: list[float]) -> bool:
    return bool(times) and all(later - earlier > 2 * _SAME_MILLISECONDS for earlier, later in pairwise(times))


def _ends_agree(path: Path, times: list[float]) -> bool:
    capture = _capture(path)
    opening = list(islice(_frame_times(capture), 4))
    capture.set(cv2.CAP_PROP_POS_MSEC, times[-4:][0])
    closing = list(_frame_times(capture))[-1:]
    found, expected = [*opening, *closing], [*times[:4], times[-1]]
    return len(found) == len(expected) and np.allclose(found, expected, rtol=0, atol=_SAME_MILLISECONDS)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self._path = path
        self._index: _Index | None = None
        self._rewind()

    def read(self, frame: int) -> NDArray[np.uint8] | None:
        """In BGR."""
        if not self._current <= frame <= self._current + _NEAR_FRAMES:
            self._approach(frame)
        while self._current < frame:
            if not self._capture.grab():
                self._rewind()
                return None
            self._current += 1
        pixels = self._capture.retrieve()[1] if frame >= 0 else None
        return None if pixels is None else np.asarray(pixels, dtype=np.uint8)

    def _rewind(self) -> None:
        self._capture = _capture(self._path)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self._current = -1

    def _approach(self, frame: int) -> None:
        """Go to the frame or somewhere before it."""
        if frame > _NEAR_FRAMES:
            index = self._index = self._index or _index_clip(self._path)
            if index.can_jump and frame < len(index.times):
                self._jump(frame, index.times)
                return
        if frame < self._current:
            self._rewind()

    def _jump(self, frame: int, times: list[float]) -> None:
        margin = 1
        while margin < frame:
            self._capture.set(cv2.CAP_PROP_POS_MSEC, times[frame - margin])
            time = next(_frame_times(self._capture), math.inf)
            landed = bisect_left(times, time - _SAME_MILLISECONDS)
            if landed <= frame and times[landed] < time + _SAME_MILLISECONDS:
                self._current = landed
                return
            margin *= 8
        self._rewind()
