"""Frames of video clips, by their exact number.

OpenCV's own seeking turns a number into a time by the average rate, which lands elsewhere in a clip whose rate varies,
as a phone's does. So a seek is only a jump: where it landed is looked up among the times of the clip's packets.
"""

import hashlib
import os
import threading
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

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


def sample_frames(path: Path, step: int | None = None) -> list[tuple[Picture, float]]:
    """Every `step`th frame from frame 0, by default one a second, each with its time in seconds."""
    with reading(path):
        reader = _Reader(path)
        first = reader.read(0)
        if first is None:
            raise Unreadable(path, "it is damaged, or its kind of video is not supported")
        height, width = first.shape[:2]
        frames = list(range(0, len(reader.index().times), step or reader.frames_a_second()))
        if not frames:
            raise Unreadable(path, "it has no frames")
        for _ in range(3):  # The last packets of a clip that was cut short may hold no whole frame.
            if len(frames) > 1 and reader.read(frames[-1]) is None:
                frames.pop()
            else:
                break
        index = reader.index()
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
def _open_reader(path: Path, modified: int, size: int) -> "_Reader":
    """Frames are mostly asked for in order, so the last few clips stay open where they were."""
    return _Reader(path)


def _capture(path: Path, *parameters: int) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, list(parameters))
    if not capture.isOpened():
        raise Unreadable(path, "it is damaged, or not a video")
    check_size(path, int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    return capture


class _Reader:
    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self._path = path
        self._index: _Index | None = None
        self._can_jump: bool | None = None
        self._rewind()

    def frames_a_second(self) -> int:
        times = self.index().times
        return max(1, round(1000 * (len(times) - 1) / times[-1])) if times and times[-1] > 0 else 25

    def index(self) -> _Index:
        """Reads the packets without decoding them."""
        if self._index is None:
            digest = hashlib.sha256(str(self._capture.get(cv2.CAP_PROP_ORIENTATION_META)).encode())
            packets, times = _capture(self._path, cv2.CAP_PROP_FORMAT, -1), []
            while (packet := packets.read()[1]) is not None:
                digest.update(packet.data)
                times.append(packets.get(cv2.CAP_PROP_POS_MSEC))
            # A clip that was trimmed without coding it again keeps hidden frames before its start.
            self._index = _Index(digest.digest(), sorted(time for time in times if time >= 0))
        return self._index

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
        if frame > _NEAR_FRAMES and self._times_are_true() and frame < len(times := self.index().times):
            margin = 1
            while margin < frame:
                self._capture.set(cv2.CAP_PROP_POS_MSEC, times[frame - margin])
                landed = self._grab_and_locate()
                if landed is not None and landed <= frame:
                    self._current = landed
                    return
                margin *= 8
            self._rewind()
        elif frame < self._current:
            self._rewind()

    def _grab_and_locate(self) -> int | None:
        if not self._capture.grab():
            return None
        times, time = self.index().times, self._capture.get(cv2.CAP_PROP_POS_MSEC)
        at = bisect_left(times, time - _SAME_MILLISECONDS)
        return at if at < len(times) and times[at] < time + _SAME_MILLISECONDS else None

    def _times_are_true(self) -> bool:
        """Some old containers have no time for each frame, or one that lags. Their frames can only be counted."""
        if self._can_jump is None:
            times = self.index().times
            self._rewind()
            opening = range(min(4, len(times)))
            self._can_jump = len(set(times)) == len(times) and all(self._grab_and_locate() == at for at in opening)
            self._rewind()
        return self._can_jump
