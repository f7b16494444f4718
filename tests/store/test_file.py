import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from sqlite_utils import Migrations

from tests.store.making import LEFT, LOW, run, shown
from wsolstudio.core.errors import StudioError
from wsolstudio.store import Store, file, removed_on_failure, schema


def execute(folder, script):
    with closing(sqlite3.connect(folder / file.FILE_NAME)) as connection:
        connection.executescript(script)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def layout(path):
    with closing(sqlite3.connect(path)) as connection:
        return sorted(" ".join(sql.split()) for (sql,) in connection.execute("SELECT sql FROM sqlite_master") if sql)


@pytest.mark.parametrize("version", range(1, file.format_version() + 1))
def test_a_saved_project_of_each_format_opens_with_its_work_and_its_undo(tmp_path, blank, version):
    shutil.copy(Path(__file__).parent / f"formats/{version}.sqlite", tmp_path / file.FILE_NAME)
    store = Store(tmp_path)
    assert layout(tmp_path / file.FILE_NAME) == layout(blank.folder / file.FILE_NAME), "a new layout needs a migration"
    assert shown(store, "a.jpg") == [("猫", LOW, "edited")]
    assert (store.photos.get(1).boxes[0].mask, store.runs.evidence(1)[0].heat.shape) == (b"mask", (6, 8))
    assert store.history.redo().label == "Mark 1 photo empty"
    while store.history.undo():
        pass
    assert shown(store, "a.jpg")[0] == ("cat", LEFT, "suggested")


@pytest.mark.parametrize("statement", ["CREATE TABLE notes (text)", "not SQL"])
def test_a_project_is_backed_up_before_a_migration_which_is_all_or_nothing(store, monkeypatch, statement):
    before, path = layout(store.folder / file.FILE_NAME), store.folder / file.FILE_NAME
    later = Migrations(schema.migrations.name)
    later()(schema.format_1)
    later(name="format_2")(lambda db: db.execute("CREATE TABLE more (text)"))
    later(name="format_3")(lambda db: db.execute(statement))
    monkeypatch.setattr(file, "migrations", later)
    if statement == "not SQL":
        with pytest.raises(sqlite3.OperationalError):
            Store(store.folder)
        assert layout(path) == before
    else:
        assert list(Store(store.folder).photos) == list(store.photos)
        assert len(layout(path)) == len(before) + 2
    assert layout(store.folder / "project.sqlite.format-1.backup") == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: execute(path.parent, "PRAGMA user_version = 99"), "newer"),
        (lambda path: execute(path.parent, "PRAGMA application_id = 5"), "not a project"),
        (lambda path: execute(path.parent, "DROP TABLE decisions"), "damaged"),
        (lambda path: execute(path.parent, "ALTER TABLE photos DROP COLUMN taken"), "damaged"),
        (lambda path: execute(path.parent, "CREATE TRIGGER t AFTER INSERT ON steps BEGIN SELECT 1; END"), "triggers"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(store, spoil, message):
    store.close()
    spoil(store.folder / file.FILE_NAME)
    before = contents(store.folder)
    with pytest.raises(StudioError, match=message):
        Store(store.folder, create=True)
    assert contents(store.folder) == before


@pytest.mark.parametrize("name", [file.FILE_NAME, f"{file.FILE_NAME}-journal", file.HEADS_FOLDER, file.RUN_LOCK])
def test_a_project_with_a_link_out_of_it_is_refused(tagged, tmp_path, name):
    (tagged.folder / name).unlink(missing_ok=True)
    (tagged.folder / name).symlink_to(tmp_path / "outside")
    with pytest.raises(StudioError, match="is a link"):
        Store(tagged.folder)


def test_a_run_does_not_write_through_a_link_among_the_heads(tagged, tmp_path):
    (outside := tmp_path / "outside").write_text("mine")
    (tagged.folder / file.HEADS_FOLDER).mkdir()
    (tagged.folder / file.HEADS_FOLDER / "run-1.safetensors").symlink_to(outside)
    run(tagged)
    assert (outside.read_text(), tagged.runs.heads().read_text()) == ("mine", "heads")


def test_the_projects_id_is_never_a_path(store):
    execute(store.folder, "UPDATE counters SET value = '../../outside' WHERE name = 'project'")
    assert store.id.isalnum()


@pytest.mark.parametrize("damage", ["key = '../../outside'", "key = '..'", "key = CAST(x'ff' AS TEXT)", "states = 'a'"])
def test_a_photo_whose_row_is_spoilt_is_reported_and_its_key_is_never_a_path(store, damage):
    execute(store.folder, f"UPDATE photos SET {damage} WHERE id = 1")
    with pytest.raises(StudioError, match="damaged"):
        store.photos.get(1)


def test_a_journal_that_names_another_file_is_refused(store):
    (store.folder / file.JOURNAL_NAME).write_bytes(bytes(512) + b"other" + bytes.fromhex("d9d505f920a163d7"))
    with pytest.raises(StudioError, match="outside it"):
        Store(store.folder)


def test_a_full_disk_loses_only_the_edit_that_did_not_fit(store):
    store.boxes.draw(1, "cat", LOW)
    store._db.run("PRAGMA max_page_count = 1")
    with pytest.raises(StudioError, match="disk is full"):
        store.boxes.draw(1, "cat", LEFT, bytes(100_000))
    store._db.run("PRAGMA max_page_count = 100000")
    store.boxes.draw(2, "cat", LOW)
    assert {(each.photo_id, each.box.rect) for each in store.boxes.find(min_score=1)} == {(1, LOW), (2, LOW)}


def test_a_read_only_project_can_be_looked_at_and_says_why_it_cannot_be_changed(store, monkeypatch):
    # Permissions do not bind the superuser, so the file is opened as SQLite opens one that it may not write.
    connect = file.connect
    monkeypatch.setattr(file, "connect", lambda path: connect(path, "ro"))
    frozen = Store(store.folder)
    assert list(frozen.photos) == list(store.photos)
    for write in (lambda: frozen.tags.add([1], "dog"), lambda: run(frozen)):
        with pytest.raises(StudioError, match="cannot be written"):
            write()


def test_a_writer_that_will_not_let_go_is_reported(store, monkeypatch):
    monkeypatch.setattr(file, "BUSY_SECONDS", 0.01)
    other = Store(store.folder)
    with store.history.step("Slow"), pytest.raises(StudioError, match="another window or command"):
        other.tags.add([1], "dog")


def test_opening_and_reading_write_nothing(store):
    before = contents(store.folder)
    assert len(list(Store(store.folder).photos)) == 4
    assert contents(store.folder) == before


def test_no_project_is_made_unasked_or_left_by_a_failure(tmp_path, store):
    folder = tmp_path / "new/project"
    with pytest.raises(StudioError, match="no project"):
        Store(folder)
    for each in (folder, store.folder):
        with pytest.raises(KeyboardInterrupt), removed_on_failure(each):
            Store(each, create=True).close()
            raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [store.folder]
    assert len(store.photos) == 4


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"\\nas\photos\a b?", "file:////nas/photos/a%20b%3F"), (r"C:\100%\#1", "file:///C:/100%25/%231")],
)
def test_a_windows_path_gives_a_uri_without_a_host(path, uri):
    assert file.sqlite_uri(PureWindowsPath(path)) == uri


def test_an_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StudioError, match=r"needs 3\.35"):
        Store(tmp_path / "project", create=True)
