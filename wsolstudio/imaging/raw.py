"""Camera RAW files, through LibRaw."""

import hashlib
from calendar import timegm
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wsolstudio.imaging.files import Unreadable, check_size


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            check_size(path, raw.sizes.raw_width, raw.sizes.raw_height)
            yield raw
    except rawpy.LibRawError as error:
        raise Unreadable(path, "it is damaged, or from a camera that LibRaw does not know") from error


def describe_raw(path: Path) -> tuple[bytes, int, int]:
    """A digest of the sensor's data and orientation, and the upright width and height."""
    with _opened(path) as raw:
        digest = hashlib.sha256(np.ascontiguousarray(raw.raw_image).data)
        sizes = raw.sizes
    digest.update(bytes([sizes.flip % 256]))
    width, height = sizes.width, sizes.height
    if sizes.pixel_aspect < 1:  # Developing makes the pixels square.
        height = int(height / sizes.pixel_aspect + 0.5)
    else:
        width = int(width * sizes.pixel_aspect + 0.5)
    return (digest.digest(), height, width) if sizes.flip & 4 else (digest.digest(), width, height)


def raw_taken(path: Path) -> float | None:
    """As `Metadata.taken`, also where the EXIF is not laid out as TIFF's: in CR3, RAF, ORF, RW2 and CRW."""
    with _opened(path) as raw:
        taken = raw.other.timestamp
    return float(timegm(taken.timetuple())) if taken and taken.year > 1970 else None


def develop_raw(path: Path, at_least: int | None) -> NDArray[np.uint8]:
    with _opened(path) as raw:
        half_size = at_least is not None and min(raw.sizes.width, raw.sizes.height) >= 2 * at_least
        return raw.postprocess(half_size=half_size, use_camera_wb=True)
