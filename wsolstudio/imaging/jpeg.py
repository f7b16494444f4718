"""The structure of a JPEG file, read without decoding it."""

import io
import re
from collections.abc import Iterator

import numpy as np
from PIL import Image

END = b"\xff\xd9"
_START_OF_SCAN = 0xDA
_METADATA = {*range(0xE0, 0xEE), 0xEF, 0xFE}  # APP14 is not among them: it says how the colours are coded.
# Within a scan, 0xFF is followed only by a stuffed zero or a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd8\xff]")


def coded_parts(data: bytes) -> Iterator[memoryview]:
    """The tables and scans of the first picture, then `END` if it is there. No metadata, and no trailer."""
    view = memoryview(data)
    marker = _MARKER.search(data)
    while marker:
        if marker[0] == END:
            yield view[marker.start() : marker.end()]
            return
        kind = marker[0][1]
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        following = _MARKER.search(data, end)
        if kind == _START_OF_SCAN:
            end = following.start() if following else len(data)
        if kind not in _METADATA:
            yield view[marker.start() : end]
        marker = following


def mended(data: bytes) -> bytes:
    """With an end marker, which decoders need. They paint what is missing mid-grey."""
    return data if data.endswith(END) else data.rstrip(b"\0") + END


def missing_share(data: bytes) -> float:
    """How much of a picture that was cut short is gone."""
    with Image.open(io.BytesIO(mended(data)), formats=["JPEG"]) as image:
        image.draft("L", (1, 1))
        blocks = np.asarray(image.getchannel(0)).ravel()
        grey = 127 if image.mode == "CMYK" else 128  # CMYK is stored inverted.
    painted = np.flatnonzero(blocks != grey)
    return 1 - (int(painted[-1]) + 1) / len(blocks) if len(painted) else 1.0
