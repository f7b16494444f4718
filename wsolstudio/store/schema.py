"""The file's format, as a series of migrations. The format version is their number.

Each table has one kind of writer: an import, a run, a person, or `derived`, which computes from the other three.
That is why a run or an import cannot disturb a decision, and why any edit can be undone at any later time.
"""

from functools import cache

from sqlite_utils import Database, Migrations

APPLICATION_ID = int.from_bytes(b"WSOL")

migrations = Migrations("wsolstudio")

_SHARED = """
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO counters VALUES ('id', 0), ('revision', 0), ('project', random() & 0x7fffffffffffffff);

-- Everything refers to a word. A tag is all the words that go by one name, so renaming and merging touch no photo.
-- `key` is the spelling that an import knows it by, and NULL if a person made it. `tag_id` is derived.
CREATE TABLE words (id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL, tag_id INTEGER);
CREATE INDEX words_by_tag ON words (tag_id);
"""

_IMPORTED = """
-- Paths are bytes, since a file's name need not be valid Unicode. `nearby` is the root as seen from the project.
CREATE TABLE sources (id INTEGER PRIMARY KEY, root BLOB NOT NULL UNIQUE, nearby BLOB, options TEXT NOT NULL);

-- `run_id` is the run whose suggestions it shows. `states` and `doubt` are derived.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, width INTEGER NOT NULL, height INTEGER NOT NULL, frame INTEGER,
    seconds REAL, taken REAL, split TEXT, source_id INTEGER NOT NULL REFERENCES sources, name BLOB NOT NULL,
    folded_name TEXT NOT NULL, absence TEXT, run_id INTEGER, states INTEGER NOT NULL DEFAULT 0, doubt REAL
);
CREATE INDEX photos_by_name ON photos (folded_name, frame, states);
CREATE INDEX photos_by_doubt ON photos (doubt DESC, folded_name, frame, states);

CREATE TABLE files (
    source_id INTEGER NOT NULL REFERENCES sources, name BLOB NOT NULL, frame INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos, size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL,
    word_ids TEXT NOT NULL, split TEXT, missing INTEGER NOT NULL, PRIMARY KEY (source_id, name, frame)
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (photo_id);

CREATE TABLE known_boxes (
    photo_id INTEGER NOT NULL REFERENCES photos, tag TEXT NOT NULL, x0 REAL, y0 REAL, x1 REAL, y1 REAL,
    difficult INTEGER NOT NULL, crowd INTEGER NOT NULL
);
CREATE INDEX known_boxes_by_photo ON known_boxes (photo_id);
"""

_RUNS = """
-- `figures` is NULL until the run has finished. `last_id` dates it among the steps of the undo log.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, settings TEXT NOT NULL, started TEXT NOT NULL, last_id INTEGER NOT NULL,
    trial INTEGER NOT NULL, figures TEXT, has_boxes INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE run_tags (
    run_id INTEGER NOT NULL, name TEXT NOT NULL, word_id INTEGER NOT NULL REFERENCES words, non_object TEXT,
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;
CREATE TABLE findings (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL REFERENCES photos, doubt REAL NOT NULL, reasons TEXT NOT NULL,
    signature BLOB NOT NULL, PRIMARY KEY (run_id, photo_id)
) WITHOUT ROWID;

-- An `offered` box is of a tag that the photo did not have when the run began.
CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, word_id INTEGER NOT NULL,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL, score REAL NOT NULL, offered INTEGER NOT NULL, mask BLOB
);
CREATE INDEX suggestions_by_photo ON suggestions (run_id, photo_id);
CREATE INDEX suggestions_by_score ON suggestions (word_id, score);

CREATE TABLE evidence (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, word_id INTEGER NOT NULL, agreement REAL NOT NULL,
    score REAL NOT NULL, heat_rows INTEGER NOT NULL, heat_columns INTEGER NOT NULL, heat BLOB NOT NULL,
    proposals BLOB NOT NULL, views BLOB NOT NULL
);
CREATE INDEX evidence_by_photo ON evidence (run_id, photo_id, word_id, agreement, score);

CREATE TABLE tag_faults (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, word_id INTEGER NOT NULL, missing INTEGER NOT NULL,
    likelihood REAL NOT NULL, PRIMARY KEY (run_id, photo_id, word_id)
) WITHOUT ROWID;

CREATE TABLE audits (
    run_id INTEGER PRIMARY KEY, seed INTEGER NOT NULL, population INTEGER NOT NULL, box_ids TEXT NOT NULL
);
"""

_PERSON = """
CREATE TABLE word_edits (
    word_id INTEGER PRIMARY KEY REFERENCES words, name TEXT, role TEXT, position INTEGER,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE tag_edits (
    photo_id INTEGER NOT NULL REFERENCES photos, word_id INTEGER NOT NULL REFERENCES words, present INTEGER NOT NULL,
    PRIMARY KEY (photo_id, word_id)
) WITHOUT ROWID;

-- A decision on a suggestion takes its id, and remembers it in the `from_` columns. A `given` box was imported.
CREATE TABLE decisions (
    photo_id INTEGER NOT NULL REFERENCES photos, id INTEGER NOT NULL UNIQUE, word_id INTEGER NOT NULL REFERENCES words,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL, score REAL NOT NULL, state TEXT NOT NULL, difficult INTEGER NOT NULL DEFAULT 0,
    crowd INTEGER NOT NULL DEFAULT 0, given INTEGER NOT NULL DEFAULT 0, from_run_id INTEGER, from_word_id INTEGER,
    from_x0 REAL, from_y0 REAL, from_x1 REAL, from_y1 REAL, PRIMARY KEY (photo_id, id)
) WITHOUT ROWID;
CREATE TABLE masks (
    photo_id INTEGER NOT NULL, box_id INTEGER NOT NULL, mask BLOB NOT NULL, PRIMARY KEY (photo_id, box_id)
);

-- This tag is finished on this photo.
CREATE TABLE reviews (
    photo_id INTEGER NOT NULL REFERENCES photos, word_id INTEGER NOT NULL REFERENCES words,
    PRIMARY KEY (photo_id, word_id)
) WITHOUT ROWID;
CREATE TABLE empties (photo_id INTEGER PRIMARY KEY REFERENCES photos);

CREATE TABLE steps (id INTEGER PRIMARY KEY, label TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
CREATE INDEX steps_by_state ON steps (undone);
"""

_DERIVED = """
CREATE TABLE tags (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL, position INTEGER NOT NULL
);
CREATE TABLE photo_tags (
    photo_id INTEGER NOT NULL, tag_id INTEGER NOT NULL, PRIMARY KEY (photo_id, tag_id)
) WITHOUT ROWID;
CREATE INDEX photo_tags_by_tag ON photo_tags (tag_id);
"""

PERSON_TABLES = ("word_edits", "tag_edits", "decisions", "masks", "reviews", "empties")


Shapes = dict[str, tuple[list[str], list[str]]]


def table_shapes(db: Database) -> Shapes:
    """Each table's key and columns."""
    shapes: Shapes = {}
    for table, column, in_key in db.execute(
        """SELECT t.name, c.name, pk FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' ORDER BY cid"""
    ):
        key, columns = shapes.setdefault(table, ([], []))
        columns.append(column)
        if in_key:
            key.append(column)
    return shapes


@cache
def expected_shapes() -> Shapes:
    with Database(memory=True, execute_plugins=False) as blank:
        migrations.apply(blank)
        return table_shapes(blank)


def execute_script(db: Database, script: str) -> None:
    """Unlike `executescript`, this stays within the open transaction."""
    for statement in script.split(";\n"):
        db.execute(statement)


@migrations()
def format_1(db: Database) -> None:
    execute_script(db, _SHARED + _IMPORTED + _RUNS + _PERSON + _DERIVED)
    for name in PERSON_TABLES:
        columns = db.execute("SELECT name, type, pk FROM pragma_table_info(?)", [name]).fetchall()
        definitions = ", ".join(f"{column} {kind}" for column, kind, _ in columns)
        key = ", ".join(column for column, _, in_key in columns if in_key)
        db.execute(
            f"CREATE TABLE past_{name} (step INTEGER, existed INTEGER, {definitions}, PRIMARY KEY (step, {key}))"
        )
