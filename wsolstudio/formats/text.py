"""Text as Excel or Notepad saves it. It is read right, or refused; and it is written as UTF-8."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from wsolstudio.core.errors import StudioError

MAX_TEXT_BYTES = 64 * 2**20
INVISIBLE = "\xad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"
"""Marks that come with pasted text, and would make two of a name that looks like one."""

_UNICODE = ("utf_8", "utf_16")
_UNSTATED = ("cp1252", "utf_16_le")
_ACCENTED_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f\xa0][^\0-@\[-`{-\x7f\xa0]*")
# Nearly any bytes pass for Windows-1252, so its reading stands only if it is spelled as western European words are.
# Other code pages put these letters where no such word has them: the Czech "kočka" comes out as "koèka".
_WESTERN_WORD = re.compile(
    r"""[àéèåøöó°€£§©×•…–—] | °[cf] | [“‘«„]? (?=.*[a-z]) (?:
        [a-záéíóúàâîôäëïöüåßç] | (?<=[a-zé])[’´] | (?<![aeiouáéí]) (?:[èìòù]$ | [æø](?![aiouáí])) | (?<=o)ù$
        | è(?=[^\Waeiou]{1,2}e|s$) | ê(?=[clmnpstv]|$) | û(?=[clmnt]|re?s?$) | ã(?=[eo]) | (?<=[çlmr])ã | õ(?=e)
        | ñ(?=[aeiouáéíóú]) | œ(?=[iu])
    )++ [”“»…®™²°º]?""",  # noqa: RUF001
    re.VERBOSE | re.IGNORECASE,
)


class UnknownEncoding(StudioError):
    """Text that would come out garbled."""


class Decoder:
    """Turns the bytes of one import into text, and remembers where it had to guess."""

    def __init__(self, encoding: str | None = None) -> None:
        """`encoding` is the user's word on text that is not Unicode."""
        check_encoding(encoding)
        self.encoding = encoding
        self._guessed: set[str] = set()

    def decode(self, data: bytes, what: object, declared: str | None = None) -> str:
        """`what` names the text in an error. `declared` is the encoding that it claims for itself."""
        if data.isascii() and b"\0" not in data:  # Spares the library's work for each of 100,000 label files.
            return data.decode()
        from charset_normalizer import from_bytes

        encoding = self.encoding or (declared if declared and _is_encoding(declared) else None)
        # The library's ranking needs prose, and a list of file names has none.
        order = [*_UNICODE, encoding] if encoding else [*_UNICODE, *_UNSTATED]
        reading = min(
            from_bytes(data, cp_isolation=order, threshold=math.inf, preemptive_behaviour=False),
            key=lambda each: ("\0" in str(each)[:2], each.encoding not in _UNICODE, each.encoding != "cp1252"),
            default=None,
        )
        if reading is not None:
            if encoding or reading.encoding in _UNICODE:
                return str(reading)
            if all(map(_WESTERN_WORD.fullmatch, words := set(_ACCENTED_WORD.findall(str(reading))))):
                self._guessed.update(words if reading.encoding == "cp1252" else ())
                return str(reading)
        raise UnknownEncoding(
            f"{what} is neither Unicode nor {encoding or 'clearly Windows-1252'}, and would come out garbled. Save it "
            "as UTF-8, or name its encoding with --encoding: cp1250 (Central European), cp1251 (Cyrillic), cp932 "
            "(Japanese), gbk (Chinese), mac_roman, cp850 (DOS), cp1252 or any other."
        )

    def read(self, path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
        return self.decode(read_bytes(path, most_bytes), path)

    def has_guessed(self, tag: str) -> bool:
        """Whether it has a word that was taken for Windows-1252. The Lithuanian "katė" passes for "katë"."""
        return not self._guessed.isdisjoint(_ACCENTED_WORD.findall(tag))


def check_encoding(name: str | None) -> None:
    if name and not _is_encoding(name):
        raise StudioError(f"There is no encoding {name!r}. Give one such as cp1250 or shift_jis.")


def _is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except LookupError, ValueError:
        return False
    return True


def read_bytes(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size or most_bytes  # A pipe has none.
            data = file.read(size + 1) if size <= most_bytes else b""
    except OSError as error:
        raise StudioError(f"Cannot read {path}: {error.strerror}.") from error
    if max(size, len(data)) > most_bytes:
        raise StudioError(f"{path} is too large: the limit is {most_bytes // 2**20} MB.")
    return data


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """The same bytes on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
