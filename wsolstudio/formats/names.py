"""Matches photos' names, as tables and annotations write them, to the files of a collection."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from wsolstudio.imaging.files import PICTURE_SUFFIXES


class _Name(NamedTuple):
    parts: tuple[str, ...]
    """Folders, then the name without its extension, all folded."""
    suffix: str


class _Match(NamedTuple):
    files: list[str]
    closeness: tuple[int, bool]
    """How many parts agree, and whether the extension does."""
    whole: bool
    """Nothing that is written contradicts the files."""


def has_picture_suffix(written: str) -> bool:
    return written[written.rfind(".") :].strip().lower() in PICTURE_SUFFIXES


def _parse(written: str) -> _Name:
    text = unicodedata.normalize("NFC", written.replace("\N{NO-BREAK SPACE}", " ").strip().casefold()).replace(
        "\\", "/"
    )
    stem, _, suffix = text.rpartition(".") if has_picture_suffix(text) else (text, "", "")
    *folders, last = stem.split("/")
    # A spreadsheet drops the zeros in front of a number.
    last = last.lstrip("0") or "0" if last.isdigit() else last
    return _Name((*(folder for folder in folders if folder not in ("", ".", "..")), last), suffix)


class NameIndex:
    """A name may come with or without folders or extension, in any case, with either slash."""

    def __init__(self, names: Iterable[str], root: PurePath | None = None) -> None:
        """`names` are paths below `root`, with forward slashes."""
        self._root = _parse(f"{root.as_posix()}/_").parts[:-1] if root else ()
        self._by_ending: dict[str, list[str]] = {}
        self._folders: set[str] = set()
        for name in names:
            parts = _parse(name).parts
            self._folders.update(parts[:-1])
            for start in range(len(parts)):
                self._by_ending.setdefault("/".join(parts[start:]), []).append(name)
        self._matches: dict[str, _Match] = {}

    def find(self, written: str) -> list[str]:
        """The files that fit best. Several mean that the name is ambiguous."""
        return self._match(written).files

    def first_known(self, written_names: Sequence[str]) -> str:
        """Of several names for one photo, the first that fits a file, or else the first."""
        return next(filter(self.find, written_names), written_names[0])

    def resolve(self, written_names: Iterable[str]) -> dict[str, list[str]]:
        """As `find`, for all the names of one list.

        A loose match gives way to a closer one: where `a/1.jpg` is here and `b/1.jpg` is not, the second names nothing.
        """
        matches = {written: self._match(written) for written in written_names}
        claims: dict[str, dict[_Name, tuple[int, bool]]] = defaultdict(dict)
        for written, match in matches.items():
            if len(match.files) == 1:
                claims[match.files[0]][_parse(written)] = match.closeness

        def holds(match: _Match) -> bool:
            if match.whole or len(match.files) != 1:
                return True
            return sum(closeness >= match.closeness for closeness in claims[match.files[0]].values()) == 1

        return {written: match.files if holds(match) else [] for written, match in matches.items()}

    def _match(self, written: str) -> _Match:
        name = _parse(written)
        depth, files = 0, []
        while depth < len(name.parts) and (closer := self._by_ending.get("/".join(name.parts[-depth - 1 :]))):
            depth, files = depth + 1, closer
        if len(files) > 1:  # Thousands of folders may hold one name, and a table may repeat it as often.
            if written not in self._matches:
                self._matches[written] = self._narrow(written, name, depth, files)
            return self._matches[written]
        return self._narrow(written, name, depth, files)

    def _narrow(self, written: str, name: _Name, depth: int, files: list[str]) -> _Match:
        rest = name.parts[: len(name.parts) - depth]
        if rest and rest[-1] in self._folders:  # It may be a folder of the collection that lacks this photo.
            files = [file for file in files if file.count("/") + 1 == depth and self._root[-1:] == rest[-1:]]
        spelled = written.strip().replace("\\", "/").rpartition("/")[2]
        suffix = f".{name.suffix}"
        if len(files) > 1:
            files = [file for file in files if file.lower().endswith(suffix)] or files
            files = [file for file in files if file.count("/") + 1 == depth] or files
            files = [file for file in files if spelled in (PurePath(file).name, PurePath(file).stem)] or files
        if not files:
            return _Match([], (0, False), True)
        same_kind = not name.suffix or files[0].lower().endswith(suffix)
        above = self._root if files[0].count("/") + 1 == depth else ()
        for written_folder, folder in zip(reversed(rest), reversed(above), strict=False):
            if written_folder != folder:
                break
            depth += 1
        same_number = spelled.casefold().startswith(PurePath(files[0]).stem.casefold()) or not name.parts[-1].isdigit()
        exact = same_kind and same_number
        return _Match(files, (depth, exact), depth == len(name.parts) and exact)
