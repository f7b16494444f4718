"""Tags and splits from the names of folders."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from wsolstudio.core.tag import tag_key
from wsolstudio.formats.roles import role_by_name
from wsolstudio.formats.text import Decoder

_SPLIT = re.compile(r"(?:(train)(?:ing)?|(val)(?:id|idation)?|(test)(?:ing)?)(?:[ _-]?(?:set|data|images|\d{4}))?")
_CONTAINERS = frozenset({"images", "jpegimages", "photos", "clips", "dcim", "vocdevkit", "voc2007", "voc2012"})


class Placing(NamedTuple):
    levels: tuple[str, ...]
    """The folders that can name a tag, outermost first."""
    split: str | None


def split_named(word: str) -> str | None:
    """ "train", "val" or "test", for the usual ways to write them."""
    match = _SPLIT.fullmatch(tag_key(word))
    return match[match.lastindex or 0] if match else None


def place_folders(folders: Iterable[str]) -> dict[str, Placing]:
    """For each folder of a collection, as a path below the source with forward slashes; "" is the source itself."""
    paths = {folder: tuple(folder.split("/")) if folder else () for folder in folders}
    children: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for parts in paths.values():
        for depth, part in enumerate(parts):
            children[parts[:depth]].add(part)
    among_tags = {parent for parent, names in children.items() if _are_tags(names)}

    def place(parts: tuple[str, ...]) -> Placing:
        for depth, part in enumerate(parts):
            split = split_named(part)
            if split and not (tag_key(part) == "train" and parts[:depth] in among_tags):
                # Both train/cat and cat/train are in use.
                return Placing(_levels(parts[depth + 1 :]) or _levels(parts[:depth]), split)
        return Placing(_levels(parts), None)

    return {folder: place(parts) for folder, parts in paths.items()}


def folder_tag(folder: str, decoder: Decoder) -> str:
    """A disk from an older system may name its folders in another encoding than this one expects."""
    name = os.fsencode(folder)
    return folder if folder.isprintable() else decoder.decode(name, f"The folder name {name!r}")


def _levels(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for part in parts if tag_key(part) not in _CONTAINERS)


def _are_tags(siblings: set[str]) -> bool:
    """Beside `bus` and `car`, with no `val` or `test`, `train` is a vehicle."""
    splits = {split_named(name) for name in siblings}
    ordinary = (name for name in _levels(tuple(siblings)) if not split_named(name) and not role_by_name(name))
    return not splits & {"val", "test"} and any(ordinary)
