"""Refuses a table that could be misread, with the line and the remedy."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wsolstudio.formats import headings
from wsolstudio.formats.names import NameIndex, has_picture_suffix
from wsolstudio.formats.table_cells import flag
from wsolstudio.formats.table_rows import Grid, Row, UnclearTable


def refuse_unclear_rows(
    path: Path, grid: Grid, sure: list[Row], index: NameIndex, lists: list[int], flags: list[int]
) -> None:
    """The `sure` rows name a photo. `lists` are the columns of lists of tags, and `flags` those of one tag each."""
    known = {row.line: row for row in sure}
    first, last = min(known, default=0), max(known, default=0)
    tag_cells = Counter(row.cell(column) for row in known.values() for column in lists)
    for row in grid.rows:
        if row.line in known:
            faults = _faults_of_a_photos_row(row, grid, index, lists, flags)
        else:
            # Totals and remarks follow the last photo, and a title stands above the header or the first photo.
            inside = row.line < last and (row.line > first or bool(grid.header))
            says = [row.cell(column) for column in (*lists, *flags) if inside or row.cell(column) in tag_cells]
            faults = _faults_of_another_row(row, grid, index, any(says))
        for fault in faults:
            raise UnclearTable(f"Line {row.line} of {path} {fault}")

    if len(lists) == 1 and lists[0] < grid.photo_column and known and known[first].cell(lists[0]):
        blanks = tag_cells.pop("", 0)
        if blanks > len(tag_cells) > 1 and set(tag_cells.values()) == {1}:
            raise UnclearTable(
                f"{path} has each tag once, above rows with none, as merged cells are saved. "
                "Repeat the tag on each of its rows, and delete the rows of photos that have none."
            )


def _faults_of_a_photos_row(
    row: Row, grid: Grid, index: NameIndex, lists: list[int], flags: list[int]
) -> Iterator[str]:
    for column in lists:
        if any(has_picture_suffix(piece) and index.find(piece) for piece in _pieces(row.cell(column))):
            yield "names several photos. Give each photo a row of its own, with its tags beside it."
    if grid.header and len(row.cells) > len(grid.header) and len(row.cells) - 1 not in lists:
        yield f"has more cells than the header. Put quotation marks around a cell that holds {grid.separator!r}."
    for column in flags:
        if flag(row.cell(column)) is None:
            yield (
                f"has {row.cell(column)[:40]!r} under {grid.header[column]!r}. "
                "Write 1 if the photo has that tag, and 0 if it has not."
            )


def _faults_of_another_row(row: Row, grid: Grid, index: NameIndex, has_tags: bool) -> Iterator[str]:
    name = row.cell(grid.photo_column)
    if not name and has_tags and not all(map(headings.is_number, filter(None, row.cells))):
        yield "has tags, but names no photo. Write a photo's name on each row, and the headings on one row."
    if any(has_picture_suffix(piece) and index.find(piece) for piece in _pieces(name)):
        yield f"has more than a photo's name in one cell. Give each photo a row, with {grid.separator!r} between cells."


def _pieces(cell: str) -> list[str]:
    return re.split(r"[,;|\t]", cell) if "." in cell else []
