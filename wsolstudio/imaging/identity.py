"""Knows a photo by its content.

The key stays when a file is moved or its metadata is rewritten. It changes with the pixels, the orientation and the
colour profile: with all that `read_pixels` depends on.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from wsolstudio.core.picture import Picture
from wsolstudio.imaging import heif, jpeg
from wsolstudio.imaging.colour import colour_profile
from wsolstudio.imaging.files import Unreadable, is_raw, reading
from wsolstudio.imaging.raw import describe_raw
from wsolstudio.imaging.stills import is_jpeg, load_samples, open_still, orientation, written_bytes

MOST_MISSING = 0.1
"""The share of a JPEG's picture that may be cut off before it counts as damaged."""


def content_key(digest: bytes) -> str:
    return digest[:16].hex()


def is_untouched(status: os.stat_result, size: int, mtime_ns: int, read_ns: int) -> bool:
    """Whether a file still has the key that it had when it was read, with this size and time of modification."""
    # A photo manager may turn a photo and put its time of modification back, but it cannot put its ctime back.
    return (status.st_size, status.st_mtime_ns) == (size, mtime_ns) and status.st_ctime_ns < read_ns


def identify(path: Path) -> Picture:
    """For a still photo. Raises StudioError if it is damaged."""
    with reading(path):
        if is_raw(path):
            digest, width, height = describe_raw(path)
            return Picture(content_key(digest), path, width, height)
        with open_still(path) as image:
            return identify_opened(path, image)


def identify_opened(path: Path, image: Image.Image) -> Picture:
    digest = hashlib.sha256()
    for part in _content(path, image):
        digest.update(part)
    turn = orientation(image)
    width, height = image.size[::-1] if turn > 4 else image.size
    digest.update(f"{width} {height} {turn}".encode() + colour_profile(image))
    return Picture(content_key(digest.digest()), path, width, height)


def _content(path: Path, image: Image.Image) -> Iterable[bytes | memoryview]:
    if is_jpeg(image):
        return _jpeg_content(path)
    if image.format in ("HEIF", "AVIF") and (parts := heif.coded_parts(written_bytes(path, image.format))):
        return parts
    return _decoded_content(path, image)


def _jpeg_content(path: Path) -> list[memoryview]:
    data = path.read_bytes()
    parts = list(jpeg.coded_parts(data))
    if parts[-1] == jpeg.END:
        return parts[:-1]
    if (missing := jpeg.missing_share(data)) > MOST_MISSING:
        raise Unreadable(path, f"it is cut short, and {missing:.0%} of the picture is missing")
    return parts


def _decoded_content(path: Path, image: Image.Image) -> Iterator[bytes]:
    if (samples := load_samples(path, image)) is not None:
        yield samples.astype("<u2").tobytes()
    yield repr((image.mode, image.getpalette(), image.info.get("transparency"))).encode()
    for top in range(0, image.height, 256):  # In strips, so that a very large picture is not in memory twice.
        yield image.crop((0, top, image.width, min(top + 256, image.height))).tobytes()
