"""Decodes any photo to upright RGB."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wsolstudio.core.picture import Picture
from wsolstudio.imaging.colour import to_srgb
from wsolstudio.imaging.files import is_raw, reading
from wsolstudio.imaging.raw import develop_raw
from wsolstudio.imaging.stills import load_samples, open_still, orientation, upright


def read_pixels(picture: Picture, at_least: int | None = None) -> NDArray[np.uint8]:
    """(H, W, 3) upright sRGB. Thread-safe.

    With `at_least` it may be reduced, but its shorter side is never below `at_least` unless the original's is.
    """
    with reading(picture.path):
        if picture.frame is not None:
            from wsolstudio.imaging.video import read_frame

            return read_frame(picture.path, picture.frame)
        if is_raw(picture.path):
            return develop_raw(picture.path, at_least)
        return _read_still(picture.path, at_least)


def _read_still(path: Path, at_least: int | None) -> NDArray[np.uint8]:
    with open_still(path, for_decoding=True) as file:
        if at_least and file.format != "HEIF":  # A HEIC's draft is its thumbnail, which may be out of date.
            file.draft(None, (at_least, at_least))
        image = to_srgb(file, load_samples(path, file))
        if at_least and (factor := min(image.size) // at_least) > 1:
            image = image.reduce(factor)
        return np.array(upright(image, orientation(file)))
