"""Names that people give to what is not an object."""

import re

from wsolstudio.core.tag import Role, tag_key

_EMPTY = re.compile(
    r"empty|empties|blanks?|backgrounds?|bg|negatives?|nothing|none|no (animal|object|defect)s?|false triggers?"
)
_IGNORED = re.compile(
    r"un(sorted|tagged|labell?ed|known|classified|categori[sz]ed|identified)|misc(ellaneous)?|others?|inbox"
    r"|to ?(do|sort|label|tag|review)|new folder( \(\d+\))?|untitled folder( \d+)?"
)


def role_by_name(name: str) -> tuple[Role, str] | None:
    """The role that a tag's name suggests, and why. None for an object."""
    words = re.sub(r"[\s_-]+", " ", tag_key(name)).strip()
    if _EMPTY.fullmatch(words):
        return Role.EMPTY, "its name says that its photos hold nothing"
    if _IGNORED.fullmatch(words):
        return Role.IGNORED, "its name does not say what its photos hold"
    return None
