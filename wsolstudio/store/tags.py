"""The project's tags, and which photos have them."""

import unicodedata
from collections.abc import Iterable

from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import LONGEST_TAG, Role, Tag, tag_key, tidy_tag
from wsolstudio.core.wording import counted, readable
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.history import History
from wsolstudio.store.photos import existing_photos, fold

_TAGS = "SELECT name, role, (SELECT count(*) FROM photo_tags WHERE tag_id = id) FROM tags"
_WORDS = "(SELECT id FROM words WHERE tag_id = ?)"


def _checked(name: str) -> str:
    name = tidy_tag(name)
    if not name:
        raise StudioError("A tag needs a name.")
    if len(name) > LONGEST_TAG:
        raise StudioError(f"A tag may have at most {LONGEST_TAG} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise StudioError(f"The tag {name!r} holds a character that is not text.")
    return name


def _find(db: Database, name: str) -> int | None:
    return db.value("SELECT id FROM tags WHERE key = ?", [fold(name)])


def existing_tag(db: Database, name: str) -> int:
    """The tag's id, which is that of its first word."""
    tag_id = _find(db, name)
    if tag_id is None:
        raise StudioError(f"The project has no tag {name!r}.")
    return tag_id


class Tags:
    def __init__(self, db: Database, history: History) -> None:
        self._db = db
        self._history = history

    def all(self) -> list[Tag]:
        """In a lasting order: a new tag, or one that becomes an object, goes last, and a renamed one stays put."""
        return [Tag(name, Role(role), count) for name, role, count in self._db.rows(f"{_TAGS} ORDER BY position")]

    def get(self, name: str) -> Tag:
        """By any spelling of its name."""
        [(name, role, count)] = self._db.rows(f"{_TAGS} WHERE id = ?", [existing_tag(self._db, name)])
        return Tag(name, Role(role), count)

    def names(self, role: Role | None = None) -> list[str]:
        return self._db.column("SELECT name FROM tags WHERE role = coalesce(?, role) ORDER BY position", [role])

    def imported_names(self) -> dict[str, str]:
        """From the `tag_key` of each tag as it was imported to the name that it has now."""
        query = "SELECT w.key, t.name FROM words w JOIN tags t ON t.id = tag_id WHERE w.key IS NOT NULL"
        return dict(self._db.rows(query))

    def create(self, name: str, role: Role = Role.OBJECT) -> None:
        """A tag that exists is left as it is."""
        if _find(self._db, name) is not None:
            return
        name = _checked(name)
        with self._history.step(f"Create tag {name}"):
            [word_id] = self._db.fresh_ids()
            self._db.run("INSERT INTO words (id, name, role) VALUES (?, ?, ?)", [word_id, name, Role(role)])
            self._db.run("INSERT INTO word_edits (word_id) VALUES (?)", [word_id])

    def add(self, photo_ids: Iterable[int], name: str) -> None:
        """Put a tag, which may be new, on photos."""
        ids = existing_photos(self._db, photo_ids)
        with self._history.step(f"Add {readable(name)} to {counted(len(ids), 'photo')}"):
            self.create(name)
            self._db.run(
                "INSERT OR REPLACE INTO tag_edits SELECT value, ?, 1 FROM json_each(?)",
                [existing_tag(self._db, name), id_list(ids)],
            )

    def remove(self, photo_ids: Iterable[int], name: str) -> None:
        """Take a tag off photos, and with it its boxes."""
        ids = existing_photos(self._db, photo_ids)
        with self._history.step(f"Remove {readable(name)} from {counted(len(ids), 'photo')}"):
            where = [id_list(ids), existing_tag(self._db, name)]
            self._db.run(
                "INSERT OR REPLACE INTO tag_edits SELECT value, w.id, 0 FROM json_each(?), words w WHERE tag_id = ?",
                where,
            )
            on_them = f"photo_id IN {IDS} AND word_id IN {_WORDS}"
            self._db.run(f"DELETE FROM decisions WHERE {on_them} AND state = 'drawn' AND NOT given", where)
            self._db.run(f"UPDATE decisions SET state = 'rejected', given = 0 WHERE {on_them}", where)
            self._db.run(f"DELETE FROM reviews WHERE {on_them}", where)

    def rename(self, name: str, new_name: str) -> None:
        """If another tag has the new name, the two are merged."""
        self.merge([name], new_name)

    def merge(self, names: Iterable[str], into: str) -> None:
        """Make several tags one. If `into` is new, it takes the first one's role and place."""
        names, into = list(names), _checked(into)
        if not names:
            return
        renaming = len(names) == 1 and (_find(self._db, into) is None or tag_key(into) == fold(names[0]))
        merged = ", ".join(map(readable, names))
        with self._history.step(f"Rename {merged} to {into}" if renaming else f"Merge {merged} into {into}"):
            tag_ids = [existing_tag(self._db, name) for name in names]
            if renaming:
                self._set(tag_ids[0], name=into)
                return
            target = _find(self._db, into)
            [(name, role, position)] = self._db.rows(
                "SELECT name, role, position FROM tags WHERE id = ?", [target or tag_ids[0]]
            )
            for tag_id in tag_ids:
                self._set(tag_id, name=name if target else into, role=role, position=position)

    def delete(self, name: str) -> None:
        """Take a tag and its boxes off every photo. Importing again does not bring it back."""
        with self._history.step(f"Delete tag {readable(name)}"):
            self._set(existing_tag(self._db, name), removed=True)

    def set_role(self, name: str, role: Role) -> None:
        """A tag that is no object keeps its boxes out of sight, in case it becomes one again."""
        with self._history.step(f"Make {readable(name)} {Role(role)}"):
            tag_id = existing_tag(self._db, name)
            if role == Role.OBJECT and self._db.value("SELECT role != 'object' FROM tags WHERE id = ?", [tag_id]):
                self._set(tag_id, position=self._db.fresh_ids()[0])
            self._set(tag_id, role=Role(role))

    def _set(self, tag_id: int, **columns: object) -> None:
        self._db.run(f"INSERT OR IGNORE INTO word_edits (word_id) SELECT id FROM {_WORDS}", [tag_id])
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._db.run(f"UPDATE word_edits SET {assignments} WHERE word_id IN {_WORDS}", [*columns.values(), tag_id])
