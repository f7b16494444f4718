"""Reading boxes, and a person's decisions on them."""

from collections.abc import Iterable, Mapping, Sequence

from wsolstudio.core.box import Box, BoxState, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState, PlacedBox
from wsolstudio.core.wording import counted, readable
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.decisions import Decisions
from wsolstudio.store.derived import STATE_BITS, join_object_tag
from wsolstudio.store.history import History
from wsolstudio.store.photos import fold
from wsolstudio.store.rows import BOX_COLUMNS, placed_box
from wsolstudio.store.tags import Tags

_EARLIER_SUGGESTIONS = f"""(SELECT s.*, t.name AS tag, 'suggested' AS state, 0 AS difficult, 0 AS crowd
    FROM suggestions s {join_object_tag("word_id")})"""

AUDITED = "(SELECT value FROM audits, json_each(box_ids))"


class Boxes:
    def __init__(self, db: Database, history: History, tags: Tags) -> None:
        self._db = db
        self._history = history
        self._decisions = Decisions(db, tags)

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
            photo_ids = self._decisions.take_over(ids)
            self._db.run(
                f"""UPDATE decisions SET state = iif((word_id, x0, y0, x1, y1)
                = (from_word_id, from_x0, from_y0, from_x1, from_y1), 'accepted', 'edited')
                WHERE id IN {IDS} AND state = 'rejected'""",
                [id_list(ids)],
            )
            self._decisions.settle(photo_ids)

    def accept_above(self, score: float, tag: str | None = None) -> int:
        """Accept the suggestions with at least this score, but for those that an audit waits on. Returns how many."""
        with self._history.step(f"Accept boxes from {score:g} up"):
            query, values = self._query("id", tag, BoxState.SUGGESTED, score)
            ids = self._db.column(f"{query} AND id NOT IN {AUDITED}", values)
            self.accept(ids)
            return len(ids)

    def reject(self, box_ids: Iterable[int]) -> None:
        """A rejected box teaches the next run. One that a person drew is simply deleted."""
        ids = list(box_ids)
        with self._history.step(f"Reject {counted(len(ids), 'box', 'boxes')}"):
            photo_ids = self._decisions.take_over(ids)
            drawn = f"decisions WHERE id IN {IDS} AND state = 'drawn' AND NOT given"
            self._db.run(
                f"DELETE FROM masks WHERE (photo_id, box_id) IN (SELECT photo_id, id FROM {drawn})", [id_list(ids)]
            )
            self._db.run(f"DELETE FROM {drawn}", [id_list(ids)])
            self._db.run(f"UPDATE decisions SET state = 'rejected', given = 0 WHERE id IN {IDS}", [id_list(ids)])
            self._decisions.settle(photo_ids)

    def draw(self, photo_id: int, tag: str, rect: Rect, mask: bytes | None = None) -> Box:
        """The photo gets the tag, which may be new."""
        with self._history.step(f"Draw {readable(tag)}"):
            box_id = self._decisions.insert(photo_id, Box(tag, rect, mask=mask), given=False)
            self._decisions.settle([photo_id])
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
            self._decisions.take_over([box_id])
            rect = box.rect if rect is None else self._decisions.inside(photo_id, rect)
            self._db.run(
                """UPDATE decisions SET x0 = ?, y0 = ?, x1 = ?, y1 = ?, word_id = coalesce(?, word_id), score = 1,
                difficult = coalesce(?, difficult), crowd = coalesce(?, crowd),
                state = iif(state = 'drawn' AND NOT given, state, 'edited'), given = 0 WHERE id = ?""",
                [*rect, None if tag is None else self._decisions.object_tag(tag), difficult, crowd, box.id],
            )
            if mask is not None or rect != box.rect:
                self._decisions.set_mask(photo_id, int(box_id), mask)
            self._decisions.settle([photo_id])
            return self.get(box_id).box

    def set_masks(self, boxes: Iterable[Box]) -> None:
        """Keep these boxes' masks, which is no decision on them. A box that has since moved or gone is passed over."""
        with self._history.step("Outline boxes"):
            for box in boxes:
                for view in ("decided_boxes", "open_suggestions"):
                    query = f"SELECT photo_id, id FROM {view} WHERE (id, x0, y0, x1, y1) = (?, ?, ?, ?, ?)"
                    for photo_id, box_id in self._db.rows(query, [box.id, *box.rect]):
                        self._decisions.set_mask(photo_id, box_id, box.mask)

    def give(self, boxes: Mapping[int, Sequence[Box]]) -> int:
        """Take annotations, by photo id, as a person's complete boxes. A photo with none is empty.

        They replace boxes that were given before, but a photo that has been edited here is left alone. Returns the
        number of photos that changed.
        """
        with self._history.step("Import boxes"):
            return self._decisions.give(boxes)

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
