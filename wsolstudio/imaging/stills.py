"""Opens still pictures with Pillow, whatever their name claims that they are."""

import io
import logging
import os
import struct
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from wsolstudio.imaging import jpeg
from wsolstudio.imaging.files import Unreadable, check_size

# Pillow knows more formats, but some of those run other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM", "JPEG2000")
_SWAPPED = {
    f"{mode};16{order}": f"{mode};16{other}"
    for mode in ("RGB", "RGBA")
    for order, other in {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}.items()
}
_LAST_ZEROS = {"PNG": 0, "GIF": 0, "JPEG2000": 0, "WEBP": 256, "AVIF": 256, "HEIF": 256}
"""How many zeros a compressed file may really end in."""
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@cache
def _set_up_pillow() -> None:
    import pi_heif

    pi_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None  # `check_size` holds a higher limit.
    PngImagePlugin.MAX_TEXT_CHUNK = 32 * 2**20  # Photoshop's XMP outgrows the default.
    logging.getLogger("PIL").addHandler(logging.NullHandler())  # A damaged file is reported once, by name.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # Remarks on odd metadata.


def is_jpeg(image: Image.Image) -> bool:
    return image.format in ("JPEG", "MPO")


def open_still(path: Path, for_decoding: bool = False) -> ImageFile.ImageFile:
    """Reads only the header. Close it when done."""
    _set_up_pillow()
    source: Path | IO[bytes] = path
    if for_decoding:
        with path.open("rb") as file:
            if file.read(2) == b"\xff\xd8":
                file.seek(0)
                source = io.BytesIO(jpeg.mended(file.read()))
    try:
        image = Image.open(source, formats=_FORMATS)
        if image.format in _LAST_ZEROS and _ends_in_zeros(path):
            image.close()
            image = Image.open(io.BytesIO(written_bytes(path, image.format)), formats=_FORMATS)
    except UnidentifiedImageError as error:
        raise Unreadable(path, "it is damaged, or not a picture") from error
    try:
        check_size(path, *image.size)
    except Unreadable:
        image.close()
        raise
    return image


def written_bytes(path: Path, image_format: str) -> bytes:
    """Without the zeros that a broken copy leaves in place of a file's end, which a decoder would take for pixels."""
    data = path.read_bytes()
    return data[: len(data.rstrip(b"\0")) + _LAST_ZEROS[image_format]]


def _ends_in_zeros(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        return not any(file.read())


def load_samples(path: Path, image: Image.Image) -> NDArray[np.uint16] | None:
    """Decodes the image, and returns its colours in full if they are too faint for the 8 bits that Pillow keeps.

    That is so where a sensor put 10 to 14 bits into 16. The low bytes come from decoding in the other byte order.
    Call it before anything that may decode the image, as reading a PNG's orientation does.
    """
    tiles = list(getattr(image, "tile", ()))
    image.load()
    layouts = [tile.args if isinstance(tile.args, str) else tile.args[0] for tile in tiles if tile.args]
    if image.format not in ("PNG", "TIFF") or not layouts or layouts[0] not in _SWAPPED:
        return None
    high = np.asarray(image)[..., :3]
    if high.max() >= 64:
        return None
    with open_still(path) as again:
        layout = _SWAPPED[layouts[0]]
        again.tile = [
            tile._replace(args=layout if isinstance(tile.args, str) else (layout, *tile.args[1:])) for tile in tiles
        ]
        return high.astype(np.uint16) << 8 | np.asarray(again)[..., :3]


def orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied: decoders of TIFF and HEIC apply their own."""
    if image.format in ("TIFF", "HEIF"):
        return 1
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError, ValueError, struct.error:  # Damaged EXIF does not spoil the pixels.
        return 1
    return int(value) if value in _TURNS else 1


def upright(image: Image.Image, turn: int) -> Image.Image:
    return image.transpose(_TURNS[turn]) if turn in _TURNS else image
