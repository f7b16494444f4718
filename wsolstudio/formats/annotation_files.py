"""What the readers of VOC, COCO and YOLO share: the files at a path, and the small things that all three hold."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import tidy_tag
from wsolstudio.core.wording import readable
from wsolstudio.formats.folders import split_named
from wsolstudio.formats.manifest import MANIFEST, is_export
from wsolstudio.formats.text import Decoder, UnknownEncoding

MAX_DEPTH = 8
"""How many folders deep annotations are looked for."""

_SUFFIXES = (".xml", ".json", ".txt", ".yaml", ".yml", ".names")


class Malformed(Exception):
    """Why part of a file cannot be read. Whoever catches it names the file."""


class AnnotationFiles:
    """The files at or below a path that may hold annotations."""

    def __init__(self, path: Path, decoder: Decoder) -> None:
        self.decoder = decoder
        self.path = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would lose the names of linked folders)
        self.root = self.path if self.path.is_dir() else self.path.parent
        self._by_suffix = defaultdict(list)
        for file in _walk(self.root) if self.root == self.path else [self.path]:
            self._by_suffix[file.suffix.lower()].append(file)

    def ending(self, *suffixes: str) -> list[Path]:
        return sorted(file for suffix in suffixes for file in self._by_suffix[suffix])

    def name_of(self, file: Path) -> str:
        return os.path.relpath(file, self.root).replace(os.sep, "/")

    def read_each[T](self, files: Iterable[Path], read: Callable[[Path], T], notes: list[str]) -> dict[Path, T]:
        """A file that cannot be read is left out whole, and noted: some of its boxes would pass for all of them."""
        results = {}
        for file in files:
            try:
                results[file] = read(file)
            except Malformed as error:
                notes.append(f"Skipped {self.name_of(file)}: {error}.")
            except UnknownEncoding:  # The others are likely to share it, and one option puts them all right.
                raise
            except StudioError as error:
                notes.append(str(error))
        return results

    def sides(self, files: Iterable[Path]) -> dict[Path, str | None]:
        """The split that each file's name tells of. One word alone is none: "train" may be a tag, "test" a trial."""
        sides = {file: side_in(self.name_of(file)) for file in files}
        return sides if len(set(sides.values()) - {None}) > 1 else dict.fromkeys(sides)


def side_in(name: str) -> str | None:
    return next(filter(None, map(split_named, re.findall("[A-Za-z]+", name))), None)


def _walk(root: Path) -> Iterator[Path]:
    seen: set[str] = set()
    for parent, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(parent)
        # An export that was saved among the photos is not their annotations.
        if real in seen or (seen and MANIFEST in files and is_export(Path(parent))):
            folders.clear()
            continue
        seen.add(real)
        deep = len(Path(parent).parts) - len(root.parts) >= MAX_DEPTH
        folders[:] = [] if deep else sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        named = (Path(parent, name) for name in files if name.lower().endswith(_SUFFIXES) and name[0] != ".")
        yield from filter(Path.is_file, named)


def ends_of(file: Path, size: int = 2**16) -> bytes:
    """The start and the end of a file, by which to recognise it. Without zeros, so that UTF-16 looks like ASCII."""
    try:
        with file.open("rb") as stream:
            start = stream.read(size)
            stream.seek(max(len(start), file.stat().st_size - size))
            return (start + stream.read(size)).replace(b"\0", b"")
    except OSError:
        return b""


def number(value: object, what: str) -> float:
    """Tools that follow the system's language write a decimal comma."""
    try:
        result = float(str(value).replace(",", "."))
    except ValueError:
        result = math.nan
    if not abs(result) < 1e9:
        raise Malformed(
            f"{what} is missing" if value in (None, "") else f"{what} is {str(value)[:40]!r}, not a usable number"
        )
    return result


def flag(value: object) -> bool:
    return str(value).strip().lower() in ("1", "1.0", "true", "yes")


def size_or_none(width: object, height: object) -> tuple[float, float] | None:
    """Many tools leave the size out, or write zeros."""
    try:
        size = number(width, "width"), number(height, "height")
    except Malformed:
        return None
    return size if min(size) > 1 else None


def tag_named(name: object) -> str:
    tag = tidy_tag(readable(str(name))) if isinstance(name, str | int | float) else ""
    if not tag:
        raise Malformed("a class has no name")
    return tag


def given_box(tag: str, rect: Rect, difficult: bool = False, crowd: bool = False) -> Box:
    return Box(tag, rect, state=BoxState.DRAWN, difficult=difficult, crowd=crowd)


def tags_of(boxes: Iterable[Box]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(box.tag for box in boxes))
