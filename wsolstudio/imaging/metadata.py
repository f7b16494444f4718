"""Finds the blocks of metadata in a picture file. What their keywords mean is for `formats.keywords`."""

import re
from calendar import timegm
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from wsolstudio.imaging.files import is_clip, is_raw, reading
from wsolstudio.imaging.stills import open_still
from wsolstudio.imaging.xmp_packets import xmp_in_blocks, xmp_in_gif

_IPTC_KEYWORDS = (2, 25)
_XMP_FINDERS = {"GIF": xmp_in_gif, "JPEG2000": xmp_in_blocks}
_TIME = re.compile(r"\d+")


@dataclass(frozen=True)
class Metadata:
    xmp: bytes = b""
    iptc_keywords: tuple[bytes, ...] = ()
    windows_keywords: str = ""
    taken: float | None = None
    """In seconds, by the camera's clock."""


def read_metadata(path: Path) -> Metadata:
    with reading(path):
        if is_clip(path):
            return Metadata(xmp_in_blocks(path))
        if is_raw(path):
            return _raw_metadata(path)
        with open_still(path) as image:
            return still_metadata(path, image)


def still_metadata(path: Path, image: ImageFile.ImageFile) -> Metadata:
    if image.format == "PNG":  # Its metadata may follow the pixels.
        image.load()
    exif, iptc = Image.Exif(), None
    # Damaged metadata raises every kind of error, and does not spoil the photo.
    with suppress(Exception):
        exif = image.getexif()
    with suppress(Exception):
        iptc = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS)
    xmp = _XMP_FINDERS[image.format](path) if image.format in _XMP_FINDERS else image.info.get("xmp")
    return _gather(exif, xmp, [iptc] if isinstance(iptc, bytes) else iptc or [])


def _raw_metadata(path: Path) -> Metadata:
    """Most RAW files, DNG among them, are laid out as TIFF, and CR3 as MP4."""
    with suppress(Exception), path.open("rb") as file:
        exif = Image.Exif()
        exif.load_from_fp(file)
        return _gather(exif, None, [])
    return Metadata(xmp_in_blocks(path))


def _gather(exif: Image.Exif, xmp: object, iptc: list[bytes]) -> Metadata:
    windows, taken = "", None
    with suppress(Exception):
        xmp = xmp or exif.get(ExifTags.Base.XMLPacket)
        windows = bytes(exif.get(ExifTags.Base.XPKeywords, b"")).decode("utf-16-le", "ignore").rstrip("\0")
    with suppress(Exception):
        stamp = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        taken = float(timegm(tuple(map(int, _TIME.findall(stamp)[:6]))))
    packet = xmp.encode() if isinstance(xmp, str) else xmp if isinstance(xmp, bytes) else b""
    return Metadata(packet, tuple(filter(None, iptc)), windows, taken)
