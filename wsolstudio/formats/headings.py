"""What people call the columns of a tag table."""

import re

_PHOTO = re.compile(
    r"(file|image|img|photo|picture|pic|video|clip|datei|bild|fichier|foto)s?(file)?(name|path|id)?|path|fname"
)
_VAGUELY_PHOTO = re.compile(r"id|name")
_FOLDER = re.compile(r"folder(name)?|dir(ectory)?|relativepath")
_SPLIT = re.compile(r"split|set|subset|partition|usage")
_TAGS = (
    re.compile(r"(tags?|labels?|keywords?|class|classes)(names?|list)?\d*"),
    re.compile(r"(stich|schlag)w(ort|örter)|motsclés|étiquettes?|etiquetas?|标签|タグ"),
    re.compile(r"(species|commonname|category|categories|objects?|animals?|subjects?|breed|targets?)(names?)?\d*"),
    re.compile(r"(tag|label|class|category|species)ids?"),
)
_DETAIL = re.compile(
    r"(image|img|file|row)?(id|index|no|nr|number|width|height|size|url)|unnamed\d*|[xy](min|max|[012])?|[wh]|date|time"
    r"|datetime|notes?|comments?|remarks?|description|count|total|score|confidence|rating|k?fold"
)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading[:60].casefold())


def photo_rank(heading: str) -> int:
    """2 if it surely heads the photos' names, 1 if it may, else 0."""
    word = _plain(heading)
    return 2 if _PHOTO.fullmatch(word) else int(bool(_VAGUELY_PHOTO.fullmatch(word)))


def tag_rank(heading: str) -> int:
    """Higher the more surely it heads tags; 0 if nothing says so."""
    word = _plain(heading)
    return next((len(_TAGS) - at for at, pattern in enumerate(_TAGS) if pattern.fullmatch(word)), 0)


def surely_tags(heading: str) -> bool:
    return tag_rank(heading) == len(_TAGS)


def is_folder(heading: str) -> bool:
    return bool(_FOLDER.fullmatch(_plain(heading)))


def is_split(heading: str) -> bool:
    return bool(_SPLIT.fullmatch(_plain(heading)))


def is_detail(heading: str) -> bool:
    """Something about the photo that is not its tags."""
    return bool(photo_rank(heading) or is_folder(heading) or is_split(heading) or _DETAIL.fullmatch(_plain(heading)))


def is_known(heading: str) -> bool:
    return bool(tag_rank(heading)) or is_detail(heading)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_numbering(heading: str) -> bool:
    """Its cells may all be 0 or 1 in a short table, yet it is never a tag."""
    return bool(re.fullmatch(r"id|index|no|nr|unnamed\d*|total|k?fold|", _plain(heading))) and heading.isascii()
