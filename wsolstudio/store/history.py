"""Undo and redo, without limit and kept in the file.

Triggers copy each row of a person's tables, as it was before a step first touched it, into that table's `past_` twin.
Undoing a step swaps those rows with the present ones, and redoing it is the same swap. So an edit needs no inverse.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wsolstudio.core.records import Change
from wsolstudio.store import derived
from wsolstudio.store.database import Database
from wsolstudio.store.schema import PERSON_TABLES, Shapes, expected_shapes

_SWAPPING = -1


def _shapes() -> Shapes:
    return {name: expected_shapes()[name] for name in PERSON_TABLES}


def _match(columns: list[str], first: str, second: str) -> str:
    return " AND ".join(f"{first}.{column} IS {second}.{column}" for column in columns)


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def step(self, label: str, continues: int | None = None) -> Iterator[int]:
        """Make the edits inside one step, which is committed whole or not at all. Steps within it join it.

        Yields the step's id. If `continues` is that of the latest step, the edits join that one, as nudges do.
        """
        db = self._db
        with db.writing():
            self._install_triggers()
            if (outer := db.value("SELECT step FROM recording")) is not None:
                yield outer
                self._refresh()
                return
            latest = "SELECT id, label FROM steps WHERE id = ? AND id = (SELECT max(id) FROM steps) AND NOT undone"
            for step, first_label in db.rows(latest, [continues]):
                with self._recording(step):
                    yield step
                db.announce(self._change(step, first_label))
                return
            [step] = db.fresh_ids()
            with self._recording(step):
                yield step
            if self._keep_differences(step):
                for table in PERSON_TABLES:
                    db.run(f"DELETE FROM past_{table} WHERE step IN (SELECT id FROM steps WHERE undone = 1)")
                db.run("DELETE FROM steps WHERE undone = 1")
                db.run("INSERT INTO steps (id, label) VALUES (?, ?)", [step, label])
                db.announce(self._change(step, label))

    def undo(self) -> Change | None:
        """None if there is nothing to undo."""
        return self._swap(undone=False)

    def redo(self) -> Change | None:
        return self._swap(undone=True)

    def undo_label(self) -> str | None:
        return self._db.value(f"SELECT label {self._next(undone=False)}")

    def redo_label(self) -> str | None:
        return self._db.value(f"SELECT label {self._next(undone=True)}")

    def labels(self) -> list[str]:
        """Of the steps that can be undone, newest first."""
        return self._db.column("SELECT label FROM steps WHERE undone = 0 ORDER BY id DESC")

    def subscribe(self, listener: Callable[[Change], object]) -> None:
        """Call the listener after each edit, undo, import and run of this object, on the thread that made it."""
        self._db.listeners.append(listener)

    def revision(self) -> int:
        """Rises by one with each change, also one made by another window or command."""
        return int(self._db.value("SELECT value FROM counters WHERE name = 'revision'"))

    @staticmethod
    def _next(undone: bool) -> str:
        return f"FROM steps WHERE undone = {undone:d} ORDER BY id {'ASC' if undone else 'DESC'} LIMIT 1"

    def _swap(self, undone: bool) -> Change | None:
        db = self._db
        with db.writing():
            self._install_triggers()
            if not (rows := db.rows(f"SELECT id, label {self._next(undone)}")):
                return None
            [(step, label)] = rows
            with self._recording(step):
                for table, (key, columns) in _shapes().items():
                    keys, names, past = ", ".join(key), ", ".join(columns), f"past_{table} WHERE step = {_SWAPPING}"
                    db.run(f"UPDATE past_{table} SET step = {_SWAPPING} WHERE step = ?", [step])
                    db.run(f"DELETE FROM {table} WHERE ({keys}) IN (SELECT {keys} FROM {past})")
                    db.run(f"INSERT INTO {table} ({names}) SELECT {names} FROM {past} AND existed")
                    db.run(f"DELETE FROM {past}")
            db.run("UPDATE steps SET undone = NOT undone WHERE id = ?", [step])
            change = self._change(step, label)
            db.announce(change)
            return change

    @contextmanager
    def _recording(self, step: int) -> Iterator[None]:
        self._db.run("INSERT INTO recording VALUES (?, 0)", [step])
        yield
        self._refresh()
        self._db.run("DELETE FROM recording")

    def _refresh(self) -> None:
        if self._db.run("UPDATE recording SET words_changed = 0 WHERE words_changed"):
            derived.regroup_words(self._db)
        derived.refresh(self._db)

    def _keep_differences(self, step: int) -> bool:
        """Forget the rows that ended as they began, and say whether any are left."""
        for table, (key, columns) in _shapes().items():
            past = f"past_{table}"
            self._db.run(
                f"""DELETE FROM {past} WHERE step = ? AND iif(existed,
                EXISTS (SELECT 1 FROM {table} WHERE {_match(columns, table, past)}),
                NOT EXISTS (SELECT 1 FROM {table} WHERE {_match(key, table, past)}))""",
                [step],
            )
        return any(self._touches(table, step) for table in PERSON_TABLES)

    def _touches(self, table: str, step: int) -> bool:
        return bool(self._db.value(f"SELECT EXISTS (SELECT 1 FROM past_{table} WHERE step = ?)", [step]))

    def _change(self, step: int, label: str) -> Change:
        if self._touches("word_edits", step):
            return Change(label, None)
        tables = (table for table in PERSON_TABLES if table != "word_edits")
        query = " UNION ".join(f"SELECT photo_id FROM past_{table} WHERE step = :step" for table in tables)
        return Change(label, frozenset(self._db.column(query, {"step": step})))

    def _install_triggers(self) -> None:
        """Once for each connection that edits."""
        if self._db.value("SELECT 1 FROM sqlite_temp_master WHERE name = 'recording'"):
            return
        self._db.run("CREATE TEMP TABLE recording (step INTEGER, words_changed INTEGER)")
        for table, (key, columns) in _shapes().items():
            for event, row in (("INSERT", "new"), ("UPDATE", "old"), ("DELETE", "old")):
                kept = key if event == "INSERT" else columns
                notice = (
                    f"INSERT INTO stale SELECT {row}.photo_id WHERE {row}.photo_id NOT IN stale"
                    if "photo_id" in key
                    else "UPDATE recording SET words_changed = 1"
                )
                self._db.run(
                    f"""CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table} BEGIN
                    INSERT INTO past_{table} (step, existed, {", ".join(kept)})
                    SELECT step, {event != "INSERT":d}, {", ".join(f"{row}.{column}" for column in kept)} FROM recording
                    WHERE NOT EXISTS (
                        SELECT 1 FROM past_{table} p WHERE p.step = recording.step AND {_match(key, "p", row)}
                    );
                    {notice};
                    END"""
                )
