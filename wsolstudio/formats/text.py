"""Text files, in any encoding that Excel or Notepad saves."""

import codecs
import locale
from pathlib import Path
from typing import NamedTuple

from wsolstudio.core.errors import StudioError

MAX_TEXT_BYTES = 64 * 2**20
# Weighed apart, since the library stops looking once a short text fits an East Asian encoding, as "vélo" does.
_FAMILIES = (
    ["utf_8", "utf_16", "utf_16_le", "utf_16_be", *(f"cp{page}" for page in (*range(1250, 1258), 874)), "mac_roman"],
    ["cp932", "gb18030", "cp949", "cp950"],
)
# A list of file names is too little prose to tell encodings apart, so the likely ones start ahead.
_HEAD_START = {"cp1252": 0.5, codecs.lookup(locale.getencoding()).name: 0.7, "utf_8": 2.5}


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode_text(data: bytes) -> Decoded:
    if data.isascii() and b"\0" not in data:  # Spares the weighing for each of 100,000 label files.
        return Decoded(data.decode(), "utf_8")
    from charset_normalizer import from_bytes

    match = min(
        (
            match
            for family in _FAMILIES
            for match in from_bytes(data, cp_isolation=family, threshold=100, preemptive_behaviour=False)
        ),
        key=lambda match: match.chaos - max(_HEAD_START.get(name, 0) for name in match.could_be_from_charset),
    )
    return Decoded(str(match), match.encoding)


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    return read_decoded(path, most_bytes).text


def read_decoded(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> Decoded:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size or most_bytes  # A pipe has none.
            data = file.read(size + 1) if size <= most_bytes else b""
    except OSError as error:
        raise StudioError(f"Cannot read {path}: {error.strerror}.") from error
    if max(size, len(data)) > most_bytes:
        raise StudioError(f"{path} is too large: the limit is {most_bytes // 2**20} MB.")
    return decode_text(data)
