"""Creating, checking and upgrading the project's one SQLite file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from sqlite_utils import Database

from wsolstudio.core.errors import StudioError
from wsolstudio.store.schema import APPLICATION_ID, expected_shapes, migrations, table_shapes
from wsolstudio.store.troubles import damaged, explained, unwritable

FILE_NAME = "project.sqlite"
DRAFT_NAME = f"{FILE_NAME}.new"
JOURNAL_NAME = f"{FILE_NAME}-journal"
HEADS_FOLDER = "heads"
RUN_LOCK = "run.lock"
BUSY_SECONDS = 30.0
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

_SUPER_JOURNAL_MARK = bytes.fromhex("d9d505f920a163d7")


def connect(path: Path, mode: str = "rw") -> Database:
    """With SQLite's default journal: WAL is unsafe on network drives, and cannot be read in a read-only folder."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StudioError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and WSOL Studio needs 3.35 or newer. "
            "Install it with a Python from python.org, uv or conda."
        )
    connection = sqlite3.connect(
        f"{sqlite_uri(path)}?mode={mode}", uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return Database(connection, execute_plugins=False)


def sqlite_uri(path: PurePath) -> str:
    """`Path.as_uri` makes a Windows share's server the URI's host, which SQLite refuses."""
    return f"file://{'' if path.as_posix().startswith('/') else '/'}{quote(os.fsencode(path.as_posix()), safe='/:')}"


def format_version() -> int:
    with closing(Database(memory=True, execute_plugins=False)) as blank:
        return len(migrations.pending(blank))


def create(folder: Path) -> None:
    """The file gets its name only once it is complete."""
    from filelock import FileLock

    draft = folder / DRAFT_NAME
    refuse_links(folder)
    if folder.is_file():
        raise StudioError(f"{folder} is a file, and a project is a folder. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / RUN_LOCK), explained(folder):
            if (folder / FILE_NAME).exists():
                return
            draft.unlink(missing_ok=True)
            with closing(connect(draft, "rwc")) as db:
                _migrate(db)
            draft.rename(folder / FILE_NAME)
    except OSError as error:
        raise unwritable(folder, error) from error


@contextmanager
def removed_on_failure(folder: Path) -> Iterator[None]:
    """For a project that is made inside the block. Only what was made for it goes."""
    is_new = not os.path.lexists(folder / FILE_NAME)
    new_folders = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for name in (FILE_NAME, DRAFT_NAME, RUN_LOCK) if is_new else ():
                (folder / name).unlink(missing_ok=True)
            for each in new_folders:
                each.rmdir()
        raise


def refuse_links(folder: Path) -> None:
    """Through a link, someone else's project could have a file outside it overwritten."""
    for name in (FILE_NAME, JOURNAL_NAME, HEADS_FOLDER, RUN_LOCK):
        if (folder / name).is_symlink():
            raise StudioError(f"{folder / name} is a link, which a project may not hold. Replace it with a copy.")
    # A journal that ends so names another file, which SQLite deletes as it recovers. None of ours does.
    with suppress(OSError), (folder / JOURNAL_NAME).open("rb") as journal:
        journal.seek(-len(_SUPER_JOURNAL_MARK), os.SEEK_END)
        if journal.read() == _SUPER_JOURNAL_MARK:
            raise damaged(folder, f"{JOURNAL_NAME} refers to a file outside it")


def make_ready(folder: Path) -> None:
    """Refuse a file that this version cannot use, untouched, and bring an older one up to date."""
    refuse_links(folder)
    with explained(folder), closing(connect(folder / FILE_NAME)) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise damaged(folder, f"{FILE_NAME} is of another kind")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > format_version():
            raise StudioError(
                f"The project {folder} is from a newer WSOL Studio (format {version}). Upgrade to open it."
            )
        if db.execute("SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')").fetchone():
            raise damaged(folder, "it holds triggers or views that WSOL Studio did not write")
        if version < format_version():
            _back_up(db, folder / f"{FILE_NAME}.format-{version:d}.backup")
            _migrate(db)
        if not expected_shapes().items() <= table_shapes(db).items():
            raise damaged(folder, "its tables are not those of its format")


def _back_up(db: Database, path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path.parent, error) from error
    with closing(connect(path, "rwc")) as copy:
        db.conn.backup(copy.conn)


def _migrate(db: Database) -> None:
    """All or nothing: closing the connection rolls back whatever was not committed."""
    db.execute("BEGIN IMMEDIATE")
    migrations.apply(db)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {format_version()}")
    db.commit()
