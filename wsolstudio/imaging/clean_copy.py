"""A photo as a JPEG that is safe to share: upright, and with no metadata but its colour profile."""

import io

from PIL import Image

from wsolstudio.core.picture import Picture
from wsolstudio.imaging import jpeg
from wsolstudio.imaging.files import Unreadable, is_raw, reading
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.pixels import read_pixels
from wsolstudio.imaging.stills import is_jpeg, load_samples, open_still, orientation, upright

MAX_JPEG_SIDE = 65_500

_START = b"\xff\xd8"
_JFIF, _PROFILE, _ADOBE = 0xE0, 0xE2, 0xEE
_PROFILE_CHUNK = 65_519


def clean_jpeg(picture: Picture) -> bytes:
    """Raises StudioError if the file is missing, damaged, or no longer holds the pixels that were boxed."""
    path = picture.path
    if picture.frame is None and identify(path).key != picture.key:
        raise Unreadable(path, "its pixels have changed since it was imported; import its folder again")
    with reading(path):
        if picture.frame is None and not is_raw(path):
            with open_still(path, for_decoding=True) as image:
                faint = not is_jpeg(image) and load_samples(path, image) is not None
                turn, profile = orientation(image), image.info.get("icc_profile") or b""
                if is_jpeg(image) and turn == 1 and image.mode in ("RGB", "L"):
                    parts = list(jpeg.coded_parts(path.read_bytes()))
                    if parts[-1] == jpeg.END:
                        return _stripped(parts, profile, "jfif" in image.info)
                if image.mode == "RGB" and not image.has_transparency_data and not faint:
                    return _encoded(upright(image, turn), profile)
        return _encoded(Image.fromarray(read_pixels(picture)), b"")


def _stripped(parts: list[memoryview], profile: bytes, was_jfif: bool) -> bytes:
    """The same coded picture. JFIF's and Adobe's headers stay, bare, as they tell a decoder how colours are coded."""
    headers = [_segment(_JFIF, b"JFIF\0\1\1\0\0\1\0\1\0\0")] if was_jfif else []
    chunks = [profile[start : start + _PROFILE_CHUNK] for start in range(0, len(profile), _PROFILE_CHUNK)]
    headers += [
        _segment(_PROFILE, b"ICC_PROFILE\0" + bytes((number, len(chunks))) + chunk)
        for number, chunk in enumerate(chunks, 1)
    ]
    headers += [_segment(_ADOBE, bytes(part[4:16])) for part in parts if part[1] == _ADOBE and part[4:9] == b"Adobe"]
    return b"".join([_START, *headers, *(part for part in parts if part[1] != _ADOBE)])


def _segment(marker: int, content: bytes) -> bytes:
    return bytes((0xFF, marker)) + (len(content) + 2).to_bytes(2) + content


def _encoded(image: Image.Image, profile: bytes) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=95, subsampling="4:4:4", icc_profile=profile, comment=b"", xmp=b"")
    return stream.getvalue()
