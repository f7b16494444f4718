"""Trouble with the disk or the project's file, as messages for the user."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wsolstudio.core.errors import StudioError

_DAMAGED = "is damaged, or is not a project ({error}). Restore it from a backup."
_READ_ONLY = "cannot be written ({error}). Make its folder writable, or copy it to one that is."
_TROUBLES = {
    sqlite3.SQLITE_FULL: "cannot be saved, because the disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "cannot be read or saved ({error}). Check that its drive is connected and is not full.",
    sqlite3.SQLITE_BUSY: "is being changed by another window or command. Try again when that has finished.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn trouble with the disk or the file into a message for the user."""
    try:
        yield
    except OverflowError as error:
        raise StudioError("That number is too large: the limit is 2^63 - 1.") from error
    except sqlite3.DatabaseError as error:
        # Text that is not UTF-8 is reported by Python, with no code.
        unknown = sqlite3.SQLITE_CORRUPT if isinstance(error, sqlite3.OperationalError) else 0
        trouble = _TROUBLES.get(getattr(error, "sqlite_errorcode", unknown) & 0xFF)
        if trouble is None:
            raise
        raise StudioError(f"The project {folder} {trouble.format(error=error)}") from error


@contextmanager
def decoding(folder: Path) -> Iterator[None]:
    """Around code that turns rows into objects, where a value of the wrong kind means a damaged file."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(folder, repr(error)) from error


def damaged(folder: Path, cause: object) -> StudioError:
    return StudioError(f"The project {folder} {_DAMAGED.format(error=cause)}")


def unwritable(folder: Path, error: OSError) -> StudioError:
    return StudioError(f"The project {folder} cannot be written: {error.strerror or error}.")
