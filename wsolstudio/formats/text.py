"""Text files, in any encoding that Excel or Notepad saves."""

from collections.abc import Sequence
from pathlib import Path

from wsolstudio.core.errors import StudioError

MAX_TEXT_BYTES = 64 * 2**20
ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254")
ENCODINGS += ("cp1255", "cp1256", "cp1257", "cp874", "cp932", "gb18030", "cp949", "cp950", "mac_roman", "cp850")


def decode_text(data: bytes, encodings: Sequence[str] = ENCODINGS) -> str | None:
    """None if it is not text."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=list(encodings), preemptive_behaviour=False).best()
    return None if match is None else str(match)


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size or most_bytes, most_bytes) + 1)
    except OSError as error:
        raise StudioError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > most_bytes:
        raise StudioError(f"{path} is too large: the limit is {most_bytes // 2**20} MB.")
    text = decode_text(data)
    if text is None:
        raise StudioError(f"{path} is not a text file. Save it as UTF-8.")
    return text
