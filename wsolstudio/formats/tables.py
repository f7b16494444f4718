"""Tags from a table: a list of tags a row, a row a tag, or a 0/1 column a tag."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from wsolstudio.formats import headings
from wsolstudio.formats.folders import split_named
from wsolstudio.formats.names import NameIndex, has_picture_suffix
from wsolstudio.formats.table_cells import flag, is_plain_flag, listed_tags
from wsolstudio.formats.table_checks import UnclearTable, refuse_unclear_rows
from wsolstudio.formats.table_rows import Grid, Row, read_grid
from wsolstudio.formats.text import Decoder

_FIGURES = re.compile(r"[-+]?\d[-+\d.,:/ eETZ]*")


@dataclass(frozen=True, slots=True)
class TableEntry:
    name: str
    """The photo, as it is written."""
    tags: tuple[str, ...]
    split: str | None


@dataclass(frozen=True)
class Table:
    entries: list[TableEntry]
    notes: list[str]
    headed: bool
    """A heading says that it holds tags, and not some other facts about the photos."""


def read_table(path: Path, index: NameIndex, decoder: Decoder, split_on_spaces: bool = False) -> Table:
    """Raises StudioError if it names none of the photos in the index, or if its meaning is not clear."""
    grid = read_grid(path, index, decoder)
    grid = replace(grid, rows=[row for row in _gather_spilled_lists(grid) if row.cells != grid.header])
    rows = [row for row in grid.rows if row.cell(grid.photo_column)]
    # Rows of totals and remarks have no say in what a column is.
    sure = [row for row in rows if index.find(row.cell(grid.photo_column))]
    width = max([len(grid.header), *(len(row.cells) for row in sure)])
    values = {
        column: Counter(row.cell(column) for row in sure) for column in range(width) if column != grid.photo_column
    }
    titles = {column: Row(0, grid.header).cell(column) for column in values}
    split_column = next((column for column in values if _holds_splits(titles[column], values[column])), width)
    folder_column = next((column for column in values if headings.is_folder(titles[column])), None)
    values.pop(split_column, None)

    lists, flags = _choose_columns(path, titles, values) if grid.header else (_unheaded_columns(path, values), [])
    refuse_unclear_rows(path, grid, sure, index, lists, flags)

    def entry(row: Row) -> TableEntry:
        name = row.cell(grid.photo_column)
        if folder_column is not None and not re.search(r"[/\\]", name):
            name = f"{row.cell(folder_column)}/{name}"
        tags = listed_tags([row.cell(column) for column in lists], split_on_spaces)
        tags += [titles[column] for column in flags if flag(row.cell(column))]
        return TableEntry(name, tuple(tags), split_named(row.cell(split_column)))

    entries = [entry(row) for row in rows]
    unused = [titles[at] for at in values if titles[at] and at not in {*lists, *flags, folder_column}]
    notes = [f"Columns of {path.name} that are not read as tags: {', '.join(unused[:10])}."] if unused else []
    tags = {tag for entry in entries for tag in entry.tags} if lists else set()
    if not split_on_spaces and _looks_space_separated(tags):
        notes.append(f"The tags in {path.name} may be separated by spaces. If so, import with splitting on spaces.")
    if joined := [tag for tag in tags if {tag} != set(re.split(r" ?[/+&,] ?| and ", tag)) <= tags]:
        notes.append(f"{min(joined)!r} in {path.name} is read as one tag. If it is several, separate them with ';'.")
    return Table(entries, notes, any(headings.tag_rank(titles[column]) for column in lists))


def _gather_spilled_lists(grid: Grid) -> Iterable[Row]:
    """A list that was typed without quotation marks, in front of the photo's name, pushes that name to the right."""
    for row in grid.rows:
        last = row.cells[-1]
        if grid.photo_column > 0 and len(grid.header) in (0, 2) and len(row.cells) > 1 and has_picture_suffix(last):
            spare = len(row.cells) - 1 - grid.photo_column
            if spare > 0 and not has_picture_suffix(row.cell(grid.photo_column)):
                row = Row(row.line, [";".join(row.cells[: spare + 1]), *row.cells[spare + 1 :]])
            elif spare < 0:
                row = Row(row.line, [*[""] * -spare, *row.cells])
        yield row


def _holds_splits(title: str, cells: Iterable[str]) -> bool:
    splits = {split_named(cell) for cell in cells if cell}
    return bool(splits - {None}) if headings.is_split(title) else not title and len(splits) > 1 and None not in splits


def _share(cells: Counter[str], test: Callable[[str], object]) -> float:
    """Among the cells that are filled."""
    filled = {cell: count for cell, count in cells.items() if cell}
    return sum(count for cell, count in filled.items() if test(cell)) / sum(filled.values()) if filled else 1.0


def _choose_columns(path: Path, titles: dict[int, str], values: dict[int, Counter[str]]) -> tuple[list[int], list[int]]:
    """The columns that hold lists of tags, and those that are each one tag."""

    def is_flags(column: int) -> bool:
        cells = values[column]
        if _share(cells, is_plain_flag) == 1:
            return any(cells) and not (
                headings.is_detail(titles[column]) and (len(values) == 1 or not _share(cells, headings.is_number))
            )
        counts = _share(cells, lambda cell: flag(cell) is not None) > 0.5 and any(flag(c) is False for c in cells)
        return (counts or _share(cells, is_plain_flag) > 0.5) and not headings.is_detail(titles[column])

    def is_class_numbers(column: int) -> bool:
        return headings.surely_tags(titles[column]) and _share(values[column], is_plain_flag) < 1

    usable = [at for at in values if titles[at] and not headings.is_numbering(titles[at])]
    flags = [at for at in usable if is_flags(at) and not is_class_numbers(at)]
    named = [at for at in values if headings.tag_rank(titles[at]) and (at not in flags or len(flags) == 1)]
    if named:
        worth = {at: (_share(values[at], headings.is_number) < 1, headings.tag_rank(titles[at])) for at in named}
        lists = [at for at in named if worth[at] == max(worth.values())]
        marks = sum(count for at in flags for cell, count in values[at].items() if flag(cell))
        if len(flags) > 2 and marks >= values[lists[0]].total() and not headings.surely_tags(titles[lists[0]]):
            raise UnclearTable(
                f"It is not clear whether {path} has its tags under {titles[lists[0]]!r} or as 0/1 columns. "
                "Name that column 'tags', or delete it."
            )
    else:
        others = [at for at in values if titles[at] and at not in flags and not headings.is_detail(titles[at])]
        lists = [at for at in others if any(values[at])]
        if len(lists) > 1:
            lists = [at for at in lists if _share(values[at], headings.is_number) < 1]
        if flags and (len(flags) > 1 or not lists):
            # A column that is partly flags is a tag with a slip in it, which must not be passed over.
            slipped = [at for at in others if any(cell in values[at] for cell in ("0", "1")) and len(values[at]) <= 4]
            return [], flags + slipped
        if len(lists) != 1 or flags:
            if not any(map(any, values.values())):
                return [], []
            columns = ", ".join(repr(title) for title in list(filter(None, titles.values()))[:10])
            raise UnclearTable(f"It is not clear which column of {path} holds the tags ({columns}). Name it 'tags'.")
    # A list that was typed without quotation marks runs on into columns with no heading.
    last = max(column for column in titles if titles[column])
    return lists + [column for column in values if column > last and lists[-1] == last], []


def _unheaded_columns(path: Path, values: dict[int, Counter[str]]) -> list[int]:
    filled = [column for column in values if any(values[column])]
    if len(filled) > 1 and all(_share(values[column], is_plain_flag) == 1 for column in filled):
        raise UnclearTable(f"{path} has a 0/1 column for each tag, but no header that names them. Add one.")
    # Beside words, columns of figures are row numbers, dates, sizes or corners.
    return [column for column in filled if _share(values[column], _FIGURES.fullmatch) < 1] or filled


def _looks_space_separated(tags: set[str]) -> bool:
    """Lists mistaken for tags are many, and made of few words."""
    phrases = [tag.split() for tag in tags if " " in tag]
    words = {word for phrase in phrases for word in phrase}
    return bool(phrases) and (len(phrases) > len(words) or words <= tags)
