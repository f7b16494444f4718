"""A word on a photo, and what it means for training and export."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum

LONGEST_TAG = 256


class Role(StrEnum):
    OBJECT = "object"
    EMPTY = "empty"
    """The photo holds nothing: a negative in training and export."""
    IGNORED = "ignored"
    """Never boxed or exported, and never a reason to leave a photo out."""


@dataclass(frozen=True)
class Tag:
    name: str
    role: Role = Role.OBJECT
    photo_count: int = 0


def tidy_tag(text: str) -> str:
    """The spelling in which a tag is shown."""
    return unicodedata.normalize("NFC", text).strip()


def tag_key(text: str) -> str:
    """Equal for spellings of one tag: those that differ in case, outer spaces or Unicode normal form."""
    return tidy_tag(unicodedata.normalize("NFD", text).casefold())
