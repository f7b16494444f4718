"""Masks as they are kept in `Box.mask`: a PNG of one bit a pixel."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def encode_mask(mask: NDArray[np.bool_]) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(np.asarray(mask, dtype=bool)).save(stream, "PNG")
    return stream.getvalue()


def decode_mask(png: bytes) -> NDArray[np.bool_]:
    with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        return np.asarray(image.convert("L")) > 127
