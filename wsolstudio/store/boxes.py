"""Reading boxes, and a person's decisions on them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.photo import PhotoState, PlacedBox
from wsolstudio.core.wording import counted
from wsolstudio.store import derived
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import STATE_BITS, of_tag
from wsolstudio.store.history import History
from wsolstudio.store.photos import existing_photos, fold
from wsolstudio.store.rows import BOX_COLUMNS, placed_box, readable
from wsolstudio.store.tags import Tags, existing_tag

_EARLIER_SUGGESTIONS = """(SELECT s.*, t.name AS tag, 'suggested' AS state, 0 AS difficult, 0 AS crowd
    FROM suggestions s JOIN words w ON w.id = word_id JOIN tags t ON t.id = w.tag_id AND t.role = 'object')"""


class Boxes:
    def __init__(self, db: Database, history: History, tags: Tags) -> None:
        self._db = db
        self._history = history
        self._tags = tags

    def get(self, box_id: int) -> PlacedBox:
        """A suggestion can still be had just after a run has replaced it, so that an edit under way is not lost."""
        for table in ("decided_boxes", "open_suggestions", _EARLIER_SUGGESTIONS):
            if rows := self._db.rows(f"SELECT {BOX_COLUMNS} FROM {table} WHERE id = ?", [int(box_id)]):
                return placed_box(rows[0])
        raise StudioError(f"The project has no box with the id {box_id}.")

    def find(
        self,
        tag: str | None = None,
        state: BoxState | None = None,
        min_score: float = 0.0,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[PlacedBox]:
        """Best first. With no state, all but the rejected. Boxes that are only offered are not among them."""
        query, values = self._query(BOX_COLUMNS, tag, state, min_score)
        page = {"limit": -1 if limit is None else limit, "offset": offset}
        rows = self._db.rows(f"{query} ORDER BY score DESC, id DESC LIMIT :limit OFFSET :offset", values | page)
        return [placed_box(row) for row in rows]

    def ids(self, tag: str | None = None, state: BoxState | None = None, min_score: float = 0.0) -> list[int]:
        """Of the boxes that `find` gives, in no particular order."""
        return self._db.column(*self._query("id", tag, state, min_score))

    def count(self, tag: str | None = None, state: BoxState | None = None, min_score: float = 0.0) -> int:
        query, values = self._query("id", tag, state, min_score)
        return int(self._db.value(f"SELECT count(*) FROM ({query})", values))

    def rejected(self, photo_id: int) -> list[Box]:
        query = f"SELECT {BOX_COLUMNS} FROM decided_boxes WHERE photo_id = ? AND state = 'rejected' ORDER BY id"
        return [placed_box(row).box for row in self._db.rows(query, [int(photo_id)])]

    def accept(self, box_ids: Iterable[int]) -> None:
        """Also takes back a rejection."""
        ids = list(box_ids)
        with self._history.step(f"Accept {counted(len(ids), 'box', 'boxes')}"):
            photo_ids = self._take_over(ids)
            self._db.run(
                f"""UPDATE decisions SET state = iif((word_id, x0, y0, x1, y1)
                = (from_word_id, from_x0, from_y0, from_x1, from_y1), 'accepted', 'edited')
                WHERE id IN {IDS} AND state = 'rejected'""",
                [id_list(ids)],
            )
            self._settle(photo_ids)

    def accept_above(self, score: float, tag: str | None = None) -> int:
        """Accept the suggestions with at least this score, but for those that an audit waits on. Returns how many."""
        with self._history.step(f"Accept boxes from {score:g} up"):
            query, values = self._query("id", tag, BoxState.SUGGESTED, score)
            ids = self._db.column(f"{query} AND id NOT IN (SELECT value FROM audits, json_each(box_ids))", values)
            self.accept(ids)
            return len(ids)

    def reject(self, box_ids: Iterable[int]) -> None:
        """A rejected box teaches the next run. One that a person drew is simply deleted."""
        ids = list(box_ids)
        with self._history.step(f"Reject {counted(len(ids), 'box', 'boxes')}"):
            photo_ids = self._take_over(ids)
            drawn = f"decisions WHERE id IN {IDS} AND state = 'drawn' AND NOT given"
            self._db.run(
                f"DELETE FROM masks WHERE (photo_id, box_id) IN (SELECT photo_id, id FROM {drawn})", [id_list(ids)]
            )
            self._db.run(f"DELETE FROM {drawn}", [id_list(ids)])
            self._db.run(f"UPDATE decisions SET state = 'rejected', given = 0 WHERE id IN {IDS}", [id_list(ids)])
            self._settle(photo_ids)

    def draw(self, photo_id: int, tag: str, rect: Rect, mask: bytes | None = None) -> Box:
        """The photo gets the tag, which may be new."""
        with self._history.step(f"Draw {readable(tag)}"):
            box_id = self._insert(photo_id, Box(tag, rect, mask=mask), given=False)
            self._settle([photo_id])
            return self.get(box_id).box

    def edit(
        self,
        box_id: int,
        rect: Rect | None = None,
        tag: str | None = None,
        mask: bytes | None = None,
        difficult: bool | None = None,
        crowd: bool | None = None,
    ) -> Box:
        """Change what is given and leave the rest, except that a new rect drops the old mask."""
        with self._history.step("Retag box" if rect is None and tag is not None else "Edit box"):
            placed = self.get(box_id)
            photo_id, box = placed.photo_id, placed.box
            self._take_over([box_id])
            rect = box.rect if rect is None else self._inside(photo_id, rect)
            self._db.run(
                """UPDATE decisions SET x0 = ?, y0 = ?, x1 = ?, y1 = ?, word_id = coalesce(?, word_id), score = 1,
                difficult = coalesce(?, difficult), crowd = coalesce(?, crowd),
                state = iif(state = 'drawn' AND NOT given, state, 'edited'), given = 0 WHERE id = ?""",
                [*rect, None if tag is None else self._object_tag(tag), difficult, crowd, box.id],
            )
            if mask is not None or rect != box.rect:
                self._set_mask(photo_id, int(box_id), mask)
            self._settle([photo_id])
            return self.get(box_id).box

    def set_masks(self, boxes: Iterable[Box]) -> None:
        """Keep these boxes' masks, which is no decision on them. A box that has since moved or gone is passed over."""
        with self._history.step("Outline boxes"):
            for box in boxes:
                for view in ("decided_boxes", "open_suggestions"):
                    query = f"SELECT photo_id, id FROM {view} WHERE (id, x0, y0, x1, y1) = (?, ?, ?, ?, ?)"
                    for photo_id, box_id in self._db.rows(query, [box.id, *box.rect]):
                        self._set_mask(photo_id, box_id, box.mask)

    def give(self, boxes: Mapping[int, Sequence[Box]]) -> int:
        """Take annotations, by photo id, as a person's complete boxes. A photo with none is empty.

        They replace boxes that were given before, but a photo that has been edited here is left alone. Returns the
        number of photos that changed.
        """
        db, changed = self._db, []
        with self._history.step("Import boxes"):
            edited = set(db.column("SELECT photo_id FROM decisions WHERE NOT given"))
            # A tag that a person has renamed, deleted or made no object stays so.
            words = dict(db.rows("SELECT w.key, w.id FROM words w WHERE w.key IS NOT NULL"))
            for photo_id in existing_photos(db, boxes.keys() - edited):
                wanted = [
                    (
                        words.get(fold(box.tag)) or self._tag(box.tag),
                        replace(box, rect=self._inside(photo_id, box.rect)),
                    )
                    for box in boxes[photo_id]
                ]
                held = db.rows(
                    "SELECT word_id, x0, y0, x1, y1, difficult, crowd FROM decisions WHERE photo_id = ? ORDER BY id",
                    [photo_id],
                )
                newly_empty = not wanted and db.run("INSERT OR IGNORE INTO empties VALUES (?)", [photo_id])
                if newly_empty or held != [(word, *box.rect, box.difficult, box.crowd) for word, box in wanted]:
                    changed.append(photo_id)
                    for table in ("decisions", "masks", "reviews"):
                        db.run(f"DELETE FROM {table} WHERE photo_id = ?", [photo_id])
                    for word_id, box in wanted:
                        self._insert(photo_id, box, given=True, word_id=word_id)
                        db.run("INSERT OR IGNORE INTO reviews VALUES (?, ?)", [photo_id, word_id])
            return len(changed)

    def _query(
        self, columns: str, tag: str | None, state: BoxState | None, min_score: float
    ) -> tuple[str, dict[str, object]]:
        absent = STATE_BITS[PhotoState.MISSING] | STATE_BITS[PhotoState.CHANGED]
        tests = f"score >= :score AND NOT (SELECT states FROM photos WHERE photos.id = photo_id) & {absent}"
        tests += " AND state != 'rejected'" if state is None else " AND state = :state"
        if tag is not None:
            # Spelled out, so that SQLite can read a tag of one word best first, and stop at the limit.
            words = self._db.column(
                "SELECT w.id FROM words w JOIN tags t ON t.id = tag_id WHERE t.key = ?", [fold(tag)]
            )
            tests += f" AND word_id IN ({', '.join(f'{word:d}' for word in words)})"
        parts = []
        if state != BoxState.SUGGESTED:
            parts.append(f"SELECT {columns} FROM decided_boxes WHERE {tests}")
        if state in (None, BoxState.SUGGESTED):
            parts.append(f"SELECT {columns} FROM open_suggestions WHERE tagged AND {tests}")
        return " UNION ALL ".join(parts), {"score": float(min_score), "state": state}

    def _take_over(self, box_ids: Sequence[int]) -> list[int]:
        """Make an accepted copy of each suggestion that has no decision yet. Returns the photos of all the boxes."""
        db, ids = self._db, [id_list(box_ids)]
        undecided = f"FROM suggestions s WHERE id IN {IDS} AND NOT EXISTS (SELECT 1 FROM decisions WHERE id = s.id)"
        db.run(f"INSERT OR IGNORE INTO masks SELECT photo_id, id, mask {undecided} AND mask IS NOT NULL", ids)
        db.run(
            f"""INSERT INTO decisions SELECT photo_id, id, word_id, x0, y0, x1, y1, score, 'accepted', 0, 0, 0,
            run_id, word_id, x0, y0, x1, y1 {undecided}""",
            ids,
        )
        stray = db.value("SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM decisions)", ids)
        if stray is not None:
            raise StudioError(f"The project has no box with the id {stray}.")
        return db.column(f"SELECT DISTINCT photo_id FROM decisions WHERE id IN {IDS}", ids)

    def _settle(self, photo_ids: Iterable[int]) -> None:
        """A photo becomes reviewed when its last suggestion is answered, and a tag stops being so with its last box."""
        db, ids = self._db, [id_list(photo_ids)]
        derived.refresh(db)
        db.run(
            f"""DELETE FROM reviews WHERE photo_id IN {IDS} AND NOT EXISTS (
                SELECT 1 FROM decisions d, words w WHERE d.photo_id = reviews.photo_id AND d.state != 'rejected'
                AND w.id = reviews.word_id AND {of_tag("d.word_id", "w.tag_id")})""",
            ids,
        )
        derived.refresh(db)
        db.run(
            f"""INSERT OR IGNORE INTO reviews
            SELECT photo_id, tag_id FROM photos p CROSS JOIN object_tags ON photo_id = p.id
            WHERE p.id IN {IDS} AND NOT p.states & {STATE_BITS[PhotoState.UNBOXED]}
            AND (p.run_id IS NOT NULL OR EXISTS (SELECT 1 FROM reviews WHERE photo_id = p.id))
            AND NOT EXISTS (SELECT 1 FROM open_suggestions s WHERE s.photo_id = p.id)""",
            ids,
        )

    def _insert(self, photo_id: int, box: Box, given: bool, word_id: int | None = None) -> int:
        [photo_id] = existing_photos(self._db, [photo_id])
        [box_id] = self._db.fresh_ids()
        word_id, rect = word_id or self._object_tag(box.tag), self._inside(photo_id, box.rect)
        origin = (word_id, *rect) if given else (None,) * 5
        self._db.run(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, 1, 'drawn', ?, ?, ?, NULL, ?, ?, ?, ?, ?)",
            [photo_id, box_id, word_id, *rect, bool(box.difficult), bool(box.crowd), given, *origin],
        )
        self._set_mask(photo_id, box_id, box.mask)
        return box_id

    def _set_mask(self, photo_id: int, box_id: int, mask: bytes | None) -> None:
        self._db.run("DELETE FROM masks WHERE photo_id = ? AND box_id = ?", [photo_id, box_id])
        if mask is not None:
            self._db.run("INSERT INTO masks VALUES (?, ?, ?)", [photo_id, box_id, mask])

    def _tag(self, name: str) -> int:
        self._tags.create(name)
        return existing_tag(self._db, name)

    def _object_tag(self, name: str) -> int:
        tag_id = self._tag(name)
        if self._db.value("SELECT role != 'object' FROM tags WHERE id = ?", [tag_id]):
            raise StudioError(f"The tag {name!r} is not an object, so it cannot have boxes. Change its role first.")
        return tag_id

    def _inside(self, photo_id: int, rect: Rect) -> Rect:
        [(width, height)] = self._db.rows("SELECT width, height FROM photos WHERE id = ?", [photo_id])
        x0, y0, x1, y1 = inside = clip(rect, width, height)
        if not all(map(math.isfinite, rect)) or x1 <= x0 or y1 <= y0:
            raise StudioError(f"The box {tuple(rect)} covers no part of the photo, which is {width} x {height}.")
        return inside
