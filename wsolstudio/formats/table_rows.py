"""Cuts a CSV or TSV file into rows, and finds which column names the photos and which row is the header.

The photos themselves are the evidence: the right separator and column are those under which cells name them.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wsolstudio.core.errors import StudioError
from wsolstudio.formats import headings
from wsolstudio.formats.names import NameIndex, has_picture_suffix
from wsolstudio.formats.text import INVISIBLE, Decoder, read_bytes

MAX_ROWS = 2_000_000
MAX_COLUMNS = 10_000
MAX_LINE_LENGTH = 1_000_000
_SEPARATORS = "\t,;| "
_SAMPLE_ROWS = 300
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


class UnclearTable(StudioError):
    """It names the photos, but what it says of them could be misread."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped, and without the empty ones at the end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Grid:
    header: list[str]
    """Empty if there is none."""
    rows: list[Row]
    """Those below the header."""
    photo_column: int
    separator: str


def read_grid(path: Path, index: NameIndex, decoder: Decoder) -> Grid:
    data = read_bytes(path)
    if path.suffix.lower() in _WORKBOOKS or data.startswith(b"PK\x03\x04"):
        raise StudioError(f"{path} is a workbook. Save it as CSV, and give that file.")
    text = decoder.decode(data, path).rstrip("\x1a\0").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_ROWS:
        raise StudioError(f"{path} has too many rows: the limit is {MAX_ROWS:,}.")
    separator, column = _find_photo_column(path, text, index)
    rows = list(_rows(path, text, separator))
    _refuse_open_quotes(path, rows, separator, index)
    at = _find_header(rows, column, index)
    return Grid(rows[at].cells if at >= 0 else [], rows[at + 1 :], column, separator)


def _lines(path: Path, text: str) -> Iterator[str]:
    for number, line in enumerate(re.finditer(r".+\n?|\n", text), 1):
        if line.end() - line.start() > MAX_LINE_LENGTH:
            raise StudioError(f"Line {number} of {path} is too long: the limit is {MAX_LINE_LENGTH:,} characters.")
        yield line[0]


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(_lines(path, text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip().strip(INVISIBLE) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > MAX_COLUMNS:
                raise StudioError(f"Line {line} of {path} has too many columns: the limit is {MAX_COLUMNS:,}.")
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise StudioError(f"Line {line} of {path} cannot be read ({error}). Is a quotation mark missing?") from error


def _find_photo_column(path: Path, text: str, index: NameIndex) -> tuple[str, int]:
    failure = None
    for most_rows in (_SAMPLE_ROWS, None):  # The folder may hold only some photos of a long table.
        choices = []
        least = 1 if most_rows else text.count("\n") / 2
        for separator in [mark for mark in _SEPARATORS if text.count(mark) >= least] or [","]:
            try:
                for column, evidence in _weigh_columns(islice(_rows(path, text, separator), most_rows), index).items():
                    choices.append((evidence, -_SEPARATORS.index(separator), -column))
            except StudioError as error:  # Under a wrong separator, quotation marks need not pair up.
                failure = failure or error
        if choices:
            _, rank, column = max(choices)
            return _SEPARATORS[-rank], -column
        if failure:
            raise failure
    lines = [line[:80] for line in text[:2000].splitlines() if line.strip()][:2]
    example = f"It has lines such as {lines[-1]!r}" if lines else "It is empty"
    raise StudioError(f"The table {path} names none of the photos. {example}. One column must hold their file names.")


def _weigh_columns(rows: Iterator[Row], index: NameIndex) -> dict[int, tuple[int, int, int, bool]]:
    """For each column that names photos, how sure it is that this is its job: row numbers can match `1.jpg` too."""
    values: dict[int, set[str]] = defaultdict(set)
    cut = False
    for row in rows:
        cut = cut or len(row.cells) > 1
        for column, cell in enumerate(row.cells):
            values[column].add(cell)
    weights = {}
    for column, cells in values.items():
        naming = {cell: files for cell in cells if (files := index.find(cell))}
        if naming:
            with_suffix = len({files[0] for cell, files in naming.items() if has_picture_suffix(cell)})
            heading = max(
                map(headings.photo_rank, islice((cell for cell in cells if not cell.isdigit()), 1000)), default=0
            )
            weights[column] = (with_suffix, heading, len({files[0] for files in naming.values()}), cut)
    return weights


def _refuse_open_quotes(path: Path, rows: list[Row], separator: str, index: NameIndex) -> None:
    for row in rows:
        for cell in (cell for cell in row.cells if "\n" in cell):
            swallowed = cell.partition("\n")[2]
            if separator in swallowed and any(map(index.find, re.split(f'[\n"{re.escape(separator)}]', swallowed))):
                raise UnclearTable(f"Line {row.line} of {path} opens a quotation mark that it does not close.")


def _find_header(rows: list[Row], column: int, index: NameIndex) -> int:
    """-1 if there is none. Titles may stand above it, and rows of missing photos below it."""
    candidates = []
    for at, row in enumerate(rows):
        name = row.cell(column)
        known = sum(map(headings.is_known, row.cells))
        if any(map(has_picture_suffix, row.cells)) or (
            index.find(name) and not (headings.photo_rank(name) and known > 1)
        ):
            break
        words = sum(bool(cell) and not headings.is_number(cell) for cell in row.cells)
        if len(row.cells) > 1 and words:
            candidates.append((headings.photo_rank(name), known, words, at if known else -at, at))
    return max(candidates)[-1] if candidates else -1
