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

    def cut(parts: tuple[str, ...]) -> tuple[tuple[str, ...], str | None, tuple[str, ...]]:
        """What is above the split's folder, the split, and the levels below it."""
        for depth, part in enumerate(parts):
            split = split_named(part)
            if split and not (tag_key(part) == "train" and parts[:depth] in among_tags):
                return parts[:depth], split, _levels(parts[depth + 1 :])
        return (), None, _levels(parts)

    cuts = {folder: cut(parts) for folder, parts in paths.items()}
    # Both train/cat and cat/train are in use. Beside pets/train/cat, the photos in pets/test have no tag.
    wrappers = {above for above, _, below in cuts.values() if below}
    return {
        folder: Placing(below if above in wrappers else _levels(above), split)
        for folder, (above, split, below) in cuts.items()
    }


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
