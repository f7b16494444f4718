"""File names that are legal and distinct on every system, made from users' text."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from wsolstudio.core.picture import Picture

_LONGEST_STEM = 80
_LONGEST_TAG_BYTES = 120
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|classes|", re.IGNORECASE)
"""Windows' devices, and the name under which YOLO's tools look for the list of classes."""


def photo_ids(pictures: Sequence[Picture]) -> list[str]:
    """Each file's own stem where that is plain and no other has it; otherwise with part of the content's hash."""
    stems = [_plain_stem(picture) for picture in pictures]
    ids = list(stems)
    for digits in (8, None):
        uses = Counter(id_.lower() for id_ in ids)
        ids = [
            f"{stem or 'photo'}_{picture.key[:digits]}" if uses[id_.lower()] > 1 or _RESERVED.fullmatch(id_) else id_
            for id_, stem, picture in zip(ids, stems, pictures, strict=True)
        ]
    return ids


def _plain_stem(picture: Picture) -> str:
    letters = unicodedata.normalize("NFKD", picture.path.stem).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", letters).lstrip("_-")[:_LONGEST_STEM]
    return stem if picture.frame is None else f"{stem or 'clip'}_{picture.frame:06d}"


def tag_file_name(tag: str) -> str:
    """The tag with all that a file system may object to in %XX form, which `urllib.parse.unquote` undoes."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*%]', lambda found: quote(found[0], safe=""), tag).replace(".", "%2E")
    if len(name.encode()) <= _LONGEST_TAG_BYTES:
        return name
    start = name.encode()[: _LONGEST_TAG_BYTES - 9].decode(errors="ignore")
    return f"{start}~{hashlib.sha256(tag.encode()).hexdigest()[:8]}"
