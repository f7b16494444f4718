"""What a cell of a tag table says: yes or no, or a list of tags."""

import re

from wsolstudio.formats import headings

_YES = frozenset({"true", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero", "sí"})
_NO = frozenset({"false", "no", "n", "falsch", "nein", "faux", "non", "falso"})
_NO_VALUE = frozenset({"", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null"})
_EAST_ASIAN_MARKS = str.maketrans("\N{FULLWIDTH COMMA}、\N{FULLWIDTH SEMICOLON}\N{FULLWIDTH VERTICAL LINE}", ",,;|")
_QUOTES = ("''", "“”", "„“", "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}")


def _count(cell: str) -> float | None:
    """A whole number, however a spreadsheet shows it. VOC's lists write -1 for none."""
    number = float(cell.replace(",", ".")) if headings.is_number(cell) else -2.0
    return number if number.is_integer() and number >= -1 else None


def flag(cell: str) -> bool | None:
    """Whether a cell says that the tag is there; a count does. None if it is no such cell."""
    if cell in ("0", "1"):
        return cell == "1"
    word = cell.casefold()
    if (count := _count(word)) is not None:
        return count > 0
    return True if word in _YES else False if word in _NO or word in _NO_VALUE else None


def is_plain_flag(cell: str) -> bool:
    return flag(cell) is not None and (_count(cell) or 0) <= 1


def listed_tags(cells: list[str], on_spaces: bool) -> list[str]:
    """Those of one row. Quotation marks that CSV does not know may be around each tag, or around them all."""
    tags = [_unquoted([tag])[0] for cell in cells for tag in _split_list(cell, on_spaces)]
    return _unquoted(tags) if tags else []


def _unquoted(tags: list[str]) -> list[str]:
    text = "\n".join(tags)
    return text[1:-1].split("\n") if len(text) > 2 and text[0] + text[-1] in _QUOTES else tags


def _split_list(cell: str, on_spaces: bool) -> list[str]:
    cell = cell if cell.isascii() else cell.translate(_EAST_ASIAN_MARKS)
    if cell[:1] + cell[-1:] in ("[]", "{}") or cell[:2] + cell[-1:] == "(')":  # As Python and JSON write a list.
        cell = ";".join(item.strip("'\" ") for item in re.findall(r"""\s*('[^']*'|"[^"]*"|[^,]+)""", cell[1:-1]))
        cell += ";"
    else:
        cell = cell.strip(";| ")
    # Beside another separator, a comma is part of a name: "fox, red; deer".
    marks = r"[;,|\s]" if on_spaces else r"[;|\n]" if re.search(r"[;|\n]", cell) else ","
    return [tag for tag in map(str.strip, re.split(marks, cell)) if tag.casefold() not in _NO_VALUE]
