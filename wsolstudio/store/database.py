"""Connections and transactions. Each thread has its own connection."""

import json
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import sqlite_utils

from wsolstudio.core.errors import StudioError
from wsolstudio.core.records import Change
from wsolstudio.store import file, troubles

Parameters = Sequence[Any] | Mapping[str, Any]

IDS = "(SELECT value FROM json_each(?))"
"""The right side of an IN, for any number of ids. Its parameter is made by `id_list`."""


def id_list(ids: Iterable[int]) -> str:
    return json.dumps([int(each) for each in ids])


def _plain(parameters: Parameters) -> Parameters:
    """SQLite would store a NumPy number as a blob."""
    if isinstance(parameters, Mapping):
        return dict(zip(parameters, _plain(list(parameters.values())), strict=True))
    return [value.item() if isinstance(value, np.generic) else value for value in parameters]


class Database:
    def __init__(self, folder: Path, prepare: Callable[[sqlite_utils.Database], None]) -> None:
        """`prepare` is applied to each new connection."""
        self.folder = folder
        self.listeners: list[Callable[[Change], object]] = []
        self._prepare = prepare
        self._threads: threading.local | None = threading.local()
        # SQLite's own wait polls, so a busy writer could starve the window's thread. This one takes turns.
        self._turn = threading.RLock()

    def close(self) -> None:
        """Each connection closes as soon as its thread is out of its current call."""
        self._threads = None

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with troubles.explained(self.folder):
            return self._thread().db.conn.execute(sql, _plain(parameters)).fetchall()

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """None if there is no row."""
        return next(iter(self.column(sql, parameters)), None)

    def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        with troubles.explained(self.folder):
            return self._thread().db.conn.execute(sql, _plain(parameters)).rowcount

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with troubles.explained(self.folder):
            self._thread().db.conn.executemany(sql, rows)

    def fresh_ids(self, count: int = 1) -> range:
        """Boxes, words and steps share one rising series, and no id is ever used twice."""
        last = self.value("UPDATE counters SET value = value + ? WHERE name = 'id' RETURNING value", [count])
        return range(last - count + 1, last + 1)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several queries that see one state. Keep it short: no writer can commit meanwhile."""
        db = self._thread().db
        if db.conn.in_transaction:
            yield
            return
        try:
            self.run("BEGIN")
            yield
        finally:
            db.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. It may be nested."""
        thread = self._thread()
        if thread.db.conn.in_transaction:
            with troubles.explained(self.folder), thread.db.atomic():
                yield
            return
        changes: list[Change] = []
        thread.changes = changes
        with self._turn:
            try:
                # A deferred transaction that meets another writer would fail at once, where this one waits.
                self.run("BEGIN IMMEDIATE")
                yield
                self.run("COMMIT")
            finally:
                thread.db.rollback()
        for change in changes:
            for listener in tuple(self.listeners):
                listener(change)

    def announce(self, change: Change) -> None:
        """Tell the listeners once the open transaction has been committed."""
        self.run("UPDATE counters SET value = value + 1 WHERE name = 'revision'")
        self._thread().changes.append(change)

    def _thread(self) -> threading.local:
        thread = self._threads
        if thread is None:
            raise StudioError(f"The project {self.folder} has been closed.")
        if not hasattr(thread, "db"):
            thread.db = self._connect()
        return thread

    def _connect(self) -> sqlite_utils.Database:
        with troubles.explained(self.folder):
            db = file.connect(self.folder / file.FILE_NAME)
            weakref.finalize(db, db.conn.close)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA cache_size = -65536")
            # Spilling would lock readers out from then until the commit.
            db.execute("PRAGMA cache_spill = OFF")
            self._prepare(db)
        return db
