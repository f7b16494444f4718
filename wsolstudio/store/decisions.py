"""The steps that edits of boxes are made of. Each is called within a step of the history."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.photo import PhotoState
from wsolstudio.store import derived
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import STATE_BITS, of_tag
from wsolstudio.store.photos import existing_photos, fold
from wsolstudio.store.tags import Tags, existing_tag


class Decisions:
    def __init__(self, db: Database, tags: Tags) -> None:
        self._db = db
        self._tags = tags

    def take_over(self, box_ids: Sequence[int]) -> list[int]:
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

    def settle(self, photo_ids: Iterable[int]) -> None:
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

    def insert(self, photo_id: int, box: Box, given: bool, word_id: int | None = None) -> int:
        [photo_id] = existing_photos(self._db, [photo_id])
        [box_id] = self._db.fresh_ids()
        word_id, rect = word_id or self.object_tag(box.tag), self.inside(photo_id, box.rect)
        origin = (word_id, *rect) if given else (None,) * 5
        self._db.run(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, 1, 'drawn', ?, ?, ?, NULL, ?, ?, ?, ?, ?)",
            [photo_id, box_id, word_id, *rect, bool(box.difficult), bool(box.crowd), given, *origin],
        )
        self.set_mask(photo_id, box_id, box.mask)
        return box_id

    def set_mask(self, photo_id: int, box_id: int, mask: bytes | None) -> None:
        self._db.run("DELETE FROM masks WHERE photo_id = ? AND box_id = ?", [photo_id, box_id])
        if mask is not None:
            self._db.run("INSERT INTO masks VALUES (?, ?, ?)", [photo_id, box_id, mask])

    def _tag(self, name: str) -> int:
        self._tags.create(name)
        return existing_tag(self._db, name)

    def object_tag(self, name: str) -> int:
        tag_id = self._tag(name)
        if self._db.value("SELECT role != 'object' FROM tags WHERE id = ?", [tag_id]):
            raise StudioError(f"The tag {name!r} is not an object, so it cannot have boxes. Change its role first.")
        return tag_id

    def inside(self, photo_id: int, rect: Rect) -> Rect:
        [(width, height)] = self._db.rows("SELECT width, height FROM photos WHERE id = ?", [photo_id])
        x0, y0, x1, y1 = inside = clip(rect, width, height)
        if not all(map(math.isfinite, rect)) or x1 <= x0 or y1 <= y0:
            raise StudioError(f"The box {tuple(rect)} covers no part of the photo, which is {width} x {height}.")
        return inside

    def give(self, boxes: Mapping[int, Sequence[Box]]) -> int:
        db, changed = self._db, []
        edited = set(db.column("SELECT photo_id FROM decisions WHERE NOT given"))
        # A tag that a person has renamed, deleted or made no object stays so.
        words = dict(db.rows("SELECT w.key, w.id FROM words w WHERE w.key IS NOT NULL"))
        removed = set(db.rows("SELECT photo_id, word_id FROM tag_edits WHERE NOT present"))
        for photo_id in existing_photos(db, boxes.keys() - edited):
            wanted = [
                (
                    words.get(fold(box.tag)) or self._tag(box.tag),
                    replace(box, rect=self.inside(photo_id, box.rect)),
                )
                for box in boxes[photo_id]
            ]
            if any((photo_id, word_id) in removed for word_id, _ in wanted):
                continue
            newly_empty = not wanted and db.run("INSERT OR IGNORE INTO empties VALUES (?)", [photo_id])
            if newly_empty or not self._holds(photo_id, wanted):
                changed.append(photo_id)
                for table in ("decisions", "masks", "reviews"):
                    db.run(f"DELETE FROM {table} WHERE photo_id = ?", [photo_id])
                for word_id, box in wanted:
                    self.insert(photo_id, box, given=True, word_id=word_id)
                    db.run("INSERT OR IGNORE INTO reviews VALUES (?, ?)", [photo_id, word_id])
        return len(changed)

    def _holds(self, photo_id: int, wanted: Sequence[tuple[int, Box]]) -> bool:
        """Whether the photo has just these boxes, each with its word. A mask that was made here is no difference."""
        held = self._db.rows(
            """SELECT word_id, x0, y0, x1, y1, difficult, crowd, mask FROM decisions d
            LEFT JOIN masks m ON m.photo_id = d.photo_id AND box_id = id WHERE d.photo_id = ? ORDER BY id""",
            [photo_id],
        )
        return len(held) == len(wanted) and all(
            row == (word, *box.rect, box.difficult, box.crowd, box.mask or row[-1])
            for row, (word, box) in zip(held, wanted, strict=True)
        )
