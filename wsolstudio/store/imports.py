"""What imports saw: folders, their files, and the tags that came with them."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from wsolstudio.core.errors import StudioError
from wsolstudio.core.records import Change, FileRecord, Recorded, Source
from wsolstudio.core.tag import Role, tag_key, tidy_tag
from wsolstudio.core.wording import readable
from wsolstudio.store import derived, troubles
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.photos import fold
from wsolstudio.store.rows import file_path, picture

_STILL = -1
"""In `files.frame`, where NULL cannot be part of the key."""


class Imports:
    def __init__(self, db: Database) -> None:
        self._db = db

    def sources(self) -> list[Source]:
        rows = self._db.rows("SELECT id, root, options FROM sources WHERE id IN (SELECT source_id FROM files)")
        with troubles.decoding(self._db.folder):
            return [Source(source_id, file_path(root), json.loads(options)) for source_id, root, options in rows]

    def known_files(self, root: Path) -> dict[str, list[FileRecord]]:
        """By name, and without their tags. A file of the same size and time need not be decoded again."""
        root, known = root.resolve(), defaultdict(list)
        for stored, size, mtime_ns, key, width, height, frame, split, seconds, taken in self._db.rows(
            """SELECT f.name, size, mtime_ns, key, width, height, p.frame, f.split, seconds, taken
            FROM sources s JOIN files f ON f.source_id = s.id JOIN photos p ON p.id = photo_id WHERE root = ?""",
            [os.fsencode(root)],
        ):
            name = os.fsdecode(stored)
            with troubles.decoding(self._db.folder):
                seen = picture(key, root / name, width, height, frame)
            known[name].append(FileRecord(name, size, mtime_ns, seen, (), split, seconds, taken))
        return dict(known)

    def record(
        self,
        root: Path,
        records: Iterable[FileRecord],
        roles: Mapping[str, Role] | None = None,
        options: Mapping[str, Any] | None = None,
        keep: Collection[str] = (),
    ) -> Recorded:
        """Take the records as all that the folder now holds, apart from the files named in `keep`.

        Tags that are new to the project get their roles and their order from `roles`; any others follow by name.
        Nothing that a person did is touched.
        """
        db, records = self._db, list(records)
        with db.writing():
            source_id = self._source(root.resolve(), options or {})
            words = self._add_words(records, roles or {})
            photo_count = db.value("SELECT count(*) FROM photos")
            photo_ids = self._add_photos(source_id, records)
            added = db.value("SELECT count(*) FROM photos") - photo_count
            changed = self._replace_files(source_id, records, photo_ids, words, keep)
            derived.mark_stale(db, photo_ids.values())
            self._look_for_moves(source_id, set(photo_ids.values()))
            self._choose_files()
            missing = db.column(
                "SELECT DISTINCT name FROM photos WHERE absence = 'missing' AND id IN stale ORDER BY name"
            )
            derived.refresh(db)
            db.announce(Change("Import", None))
        return Recorded(added, len(photo_ids) - added, tuple(changed), tuple(map(os.fsdecode, missing)))

    def relocate(self, source_id: int, root: Path) -> None:
        """Say where a folder has gone, without reading its photos again."""
        root = root.resolve()
        with self._db.writing():
            names = self._db.column("SELECT name FROM files WHERE source_id = ?", [source_id])
            present = {name for name in names if (root / os.fsdecode(name)).is_file()}
            if not present:
                raise StudioError(f"{root} holds none of that folder's photos.")
            if self._db.value("SELECT 1 FROM sources WHERE root = ? AND id != ?", [os.fsencode(root), source_id]):
                raise StudioError(f"{root} has been imported before. Import it again to find the photos in it.")
            self._db.run("UPDATE sources SET root = ?, nearby = ? WHERE id = ?", [*self._places(root), source_id])
            self._db.run_many(
                "UPDATE files SET missing = ? WHERE source_id = ? AND name = ?",
                ((name not in present, source_id, name) for name in set(names)),
            )
            self._db.run("INSERT OR IGNORE INTO stale SELECT photo_id FROM files WHERE source_id = ?", [source_id])
            self._choose_files()
            derived.refresh(self._db)
            self._db.announce(Change("Find folder", None))

    def follow_project(self) -> None:
        """Find the folders that were moved together with the project."""
        for source_id, root, nearby in self._db.rows("SELECT id, root, nearby FROM sources WHERE nearby IS NOT NULL"):
            beside = self._db.folder / os.fsdecode(nearby)
            with suppress(StudioError, OSError):  # The project may be read-only, or the folder there another one.
                if not file_path(root).is_dir() and beside.is_dir():
                    self.relocate(source_id, beside)

    def stamps(self) -> dict[int, tuple[bytes, int, int, int]]:
        """By photo id: its file's path, the size and time that this had when it was imported, and when that was."""
        read_ns = {source.id: source.options.get("read_ns", 0) for source in self.sources()}
        rows = self._db.rows(
            """SELECT p.id, s.id, root, name, size, mtime_ns FROM photos p JOIN files f USING (source_id, name)
            JOIN sources s ON s.id = source_id WHERE f.photo_id = p.id"""
        )
        return {
            photo_id: (root + b"/" + name, size, mtime_ns, read_ns[source_id])
            for photo_id, source_id, root, name, size, mtime_ns in rows
        }

    def _places(self, root: Path) -> tuple[bytes, bytes | None]:
        same_drive = root.anchor == self._db.folder.anchor
        return os.fsencode(root), os.fsencode(os.path.relpath(root, self._db.folder)) if same_drive else None

    def _source(self, root: Path, options: Mapping[str, Any]) -> int:
        return int(
            self._db.value(
                """INSERT INTO sources (root, nearby, options) VALUES (?, ?, ?)
                ON CONFLICT (root) DO UPDATE SET nearby = excluded.nearby, options = excluded.options RETURNING id""",
                [*self._places(root), json.dumps(dict(options), default=str)],
            )
        )

    def _add_words(self, records: Sequence[FileRecord], roles: Mapping[str, Role]) -> dict[str, int]:
        """The word for each spelling in the records."""
        spellings = {tag: fold(tag) for tag in dict.fromkeys(tag for record in records for tag in record.tags or ())}
        words = dict(self._db.rows("SELECT key, id FROM words"))
        role_by_key = {tag_key(tag): role for tag, role in roles.items()}
        for tag, key in (*((tag, fold(tag)) for tag in roles), *sorted(spellings.items(), key=lambda pair: pair[1])):
            if key not in words:
                [words[key]] = self._db.fresh_ids()
                self._db.run(
                    "INSERT INTO words (id, key, name, role) VALUES (?, ?, ?, ?)",
                    [words[key], key, tidy_tag(readable(tag)), role_by_key.get(key, Role.OBJECT)],
                )
        derived.regroup_words(self._db)
        return {tag: words[key] for tag, key in spellings.items()}

    def _add_photos(self, source_id: int, records: Sequence[FileRecord]) -> dict[str, int]:
        """The id for each key in the records."""
        self._db.run_many(
            """INSERT INTO photos (key, width, height, frame, seconds, taken, source_id, name, folded_name)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET taken = excluded.taken
            WHERE excluded.taken IS NOT NULL AND taken IS NOT excluded.taken""",
            (
                (p.key, p.width, p.height, p.frame, r.seconds, r.taken, source_id, os.fsencode(r.name), fold(r.name))
                for r in records
                for p in [r.picture]
            ),
        )
        ids = dict(self._db.rows("SELECT key, id FROM photos"))
        return {record.picture.key: ids[record.picture.key] for record in records}

    def _replace_files(
        self,
        source_id: int,
        records: Sequence[FileRecord],
        photo_ids: Mapping[str, int],
        words: Mapping[str, int],
        keep: Collection[str],
    ) -> list[str]:
        """Returns the names of the files whose pixels changed."""
        db, kept = self._db, set(map(os.fsencode, keep))
        before = db.rows(
            "SELECT name, frame, photo_id, size, mtime_ns, word_ids, split FROM files WHERE source_id = ?", [source_id]
        )
        said_before = {(row[0], row[2]): row[5:] for row in before}
        files: dict[tuple[bytes, int], tuple[Any, ...]] = {}
        for record in records:
            name, frame, photo_id = os.fsencode(record.name), record.picture.frame, photo_ids[record.picture.key]
            if record.tags is None:
                word_ids, split = said_before.get((name, photo_id)) or self._said_of(photo_id)
            else:
                word_ids, split = id_list(words[tag] for tag in record.tags), None
            row = (photo_id, record.size, record.mtime_ns, word_ids, record.split or split, False)
            files[name, _STILL if frame is None else frame] = row
        by_name = {name: row for (name, _), row in files.items()}
        replaced = [row for row in before if row[:2] in files and files[row[:2]][0] != row[2]]
        changed = {name for name, *_ in replaced}
        compared = {row[0] for row in before if row[:2] in files}
        for name, frame, photo_id, *stamp in before:
            if name not in by_name:
                files[name, frame] = (photo_id, *stamp, name not in kept)
            elif name not in changed and (name in compared or by_name[name][1:3] == tuple(stamp[:2])):
                # A frame that an earlier import took from a clip that is still the same.
                files.setdefault((name, frame), (photo_id, *by_name[name][1:]))
            else:
                changed.add(name)
        derived.mark_stale(db, (row[2] for row in before))
        db.run("DELETE FROM files WHERE source_id = ?", [source_id])
        db.run_many(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((source_id, *place, *row) for place, row in files.items()),
        )
        self._forget_aliases(source_id, [(name, photo_id) for name, _, photo_id, *_ in replaced])
        return sorted(map(os.fsdecode, changed))

    def _said_of(self, photo_id: int) -> tuple[str, str | None]:
        """The words and the split that a photo has from its other files."""
        return self._db.rows(
            """SELECT json_group_array(DISTINCT value), (SELECT split FROM photos WHERE id = ?1)
            FROM files, json_each(word_ids) WHERE photo_id = ?1""",
            [photo_id],
        )[0]

    def _forget_aliases(self, source_id: int, replaced: Iterable[tuple[bytes, int]]) -> None:
        """A changed file may also have been imported as part of an outer or an inner folder."""
        roots = dict(self._db.rows("SELECT id, root FROM sources"))
        for name, photo_id in replaced:
            for other, other_name in self._db.rows("SELECT source_id, name FROM files WHERE photo_id = ?", [photo_id]):
                if file_path(roots[other], other_name) == file_path(roots[source_id], name):
                    self._db.run(
                        "DELETE FROM files WHERE (photo_id, source_id, name) = (?, ?, ?)", [photo_id, other, other_name]
                    )

    def _look_for_moves(self, source_id: int, photo_ids: set[int]) -> None:
        """A folder that shares photos with this one may be its old place, so see which of its files are left."""
        rows = self._db.rows(
            """SELECT source_id, name, frame, photo_id, root FROM files JOIN sources ON id = source_id
            WHERE NOT missing
            AND source_id IN (SELECT source_id FROM files WHERE source_id != ? AND photo_id IN stale)
            ORDER BY source_id""",
            [source_id],
        )
        gone = []
        for _, group in groupby(rows, itemgetter(0)):
            files = list(group)
            absent = [row for row in files if not file_path(row[4], row[1]).is_file()]
            shared = sum(row[3] in photo_ids for row in files)
            # One that is all gone, and has little in common with this one, is on a drive that is unplugged.
            if len(absent) < len(files) or 2 * shared > min(len(files), len(photo_ids)):
                gone += absent
        self._db.run_many(
            "UPDATE files SET missing = 1 WHERE (source_id, name, frame) = (?, ?, ?)", (r[:3] for r in gone)
        )
        derived.mark_stale(self._db, (row[3] for row in gone))

    def _choose_files(self) -> None:
        """Drop the files that were moved, and give each photo the first that it has left."""
        db = self._db
        db.run(
            """DELETE FROM files WHERE missing AND photo_id IN stale
            AND EXISTS (SELECT 1 FROM files other WHERE other.photo_id = files.photo_id AND NOT other.missing)"""
        )
        first: dict[int, list[Any]] = {}
        for photo_id, *place in db.rows(
            "SELECT photo_id, source_id, name, missing, split FROM files WHERE photo_id IN stale ORDER BY 2, 3"
        ):
            first.setdefault(photo_id, place)
        db.run_many(
            """UPDATE photos SET source_id = ?2, name = ?3, absence = ?4, split = ?5, folded_name = ?6
            WHERE id = ?1 AND (source_id, name, absence, split) IS NOT (?2, ?3, ?4, ?5)""",
            (
                (photo_id, source_id, name, "missing" if missing else None, split, fold(os.fsdecode(name)))
                for photo_id, (source_id, name, missing, split) in first.items()
            ),
        )
        db.run(f"UPDATE photos SET absence = 'changed' WHERE id IN stale AND id NOT IN {IDS}", [id_list(first)])
