"""Verdicts on whole photos, and the queue of tags that are probably wrong or missing."""

from collections.abc import Iterable

from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.records import TagSuggestion
from wsolstudio.core.wording import counted, readable
from wsolstudio.store.boxes import AUDITED, Boxes
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import STATE_BITS, join_object_tag, of_tag
from wsolstudio.store.history import History
from wsolstudio.store.photos import existing_photos, fold
from wsolstudio.store.runs import CURRENT_RUN
from wsolstudio.store.tags import Tags

# A suspicion is answered once a person has said either way whether the photo has the tag.
_OPEN_FAULTS = f"""
SELECT p.id, t.name, f.missing, max(f.likelihood) FROM tag_faults f
CROSS JOIN photos p ON p.id = f.photo_id AND p.run_id = f.run_id AND p.absence IS NULL
{join_object_tag("f.word_id")}
WHERE f.missing != EXISTS (SELECT 1 FROM photo_tags WHERE photo_id = p.id AND tag_id = t.id)
AND NOT EXISTS (SELECT 1 FROM tag_edits e WHERE e.photo_id = p.id AND {of_tag("e.word_id", "t.id")})
AND NOT EXISTS (SELECT 1 FROM decided_boxes d WHERE d.photo_id = p.id AND d.tag_id = t.id AND state != 'rejected')
AND NOT (p.states & {STATE_BITS[PhotoState.EMPTY]} AND p.id IN (SELECT photo_id FROM empties))
"""
_AWAITING_A_RUN = f"FROM photos WHERE run_id IS NULL AND states & {STATE_BITS[PhotoState.UNBOXED]}"


class Review:
    def __init__(self, db: Database, history: History, tags: Tags, boxes: Boxes) -> None:
        self._db = db
        self._history = history
        self._tags = tags
        self._boxes = boxes

    def mark_reviewed(self, photo_ids: Iterable[int]) -> int:
        """Accept every box that the photos show. Later runs add nothing to them. Returns how many were marked.

        Of several, those that an audit waits on are passed over: accepted unseen, they would count as correct.
        """
        ids = existing_photos(self._db, photo_ids)
        if waiting := self._db.value(f"SELECT count(*) {_AWAITING_A_RUN} AND id IN {IDS}", [id_list(ids)]):
            raise StudioError(f"Nothing was accepted: Localize has yet to box {counted(waiting, 'photo')}.")
        if len(ids) > 1:
            audited = set(self._db.column(f"SELECT photo_id FROM open_suggestions WHERE id IN {AUDITED}"))
            ids = [photo_id for photo_id in ids if photo_id not in audited]
        with self._history.step(f"Accept {counted(len(ids), 'photo')}"):
            listed = [id_list(ids)]
            self._boxes.accept(self._db.column(f"SELECT id FROM open_suggestions WHERE photo_id IN {IDS}", listed))
            self._db.run(f"INSERT OR IGNORE INTO reviews SELECT * FROM object_tags WHERE photo_id IN {IDS}", listed)
        return len(ids)

    def awaiting_a_run(self) -> int:
        """How many photos lack a box, and came after the last run."""
        return int(self._db.value(f"SELECT count(*) {_AWAITING_A_RUN} AND absence IS NULL"))

    def reopen(self, photo_ids: Iterable[int]) -> None:
        """Take back a mark of reviewed or empty. Decisions on boxes stand."""
        ids = existing_photos(self._db, photo_ids)
        with self._history.step(f"Reopen {counted(len(ids), 'photo')}"):
            for table in ("reviews", "empties"):
                self._db.run(f"DELETE FROM {table} WHERE photo_id IN {IDS}", [id_list(ids)])

    def mark_empty(self, photo_ids: Iterable[int]) -> None:
        """The photos hold no object. They lose their object tags and boxes, and become negatives."""
        ids = existing_photos(self._db, photo_ids)
        with self._history.step(f"Mark {counted(len(ids), 'photo')} empty"):
            for name, holders in self._db.rows(
                f"""SELECT name, group_concat(photo_id) FROM object_tags JOIN tags ON id = tag_id
                WHERE photo_id IN {IDS} GROUP BY id""",
                [id_list(ids)],
            ):
                self._tags.remove(map(int, holders.split(",")), name)
            self._db.run(f"INSERT OR IGNORE INTO empties SELECT * FROM {IDS}", [id_list(ids)])

    def tag_suggestions(self, limit: int | None = None) -> list[TagSuggestion]:
        """Likeliest first."""
        rows = self._db.rows(
            f"{_OPEN_FAULTS} GROUP BY p.id, t.id ORDER BY 4 DESC, 1, 2 LIMIT ?", [-1 if limit is None else limit]
        )
        return [TagSuggestion(photo_id, tag, bool(missing), likelihood) for photo_id, tag, missing, likelihood in rows]

    def accept_tag(self, photo_id: int, tag: str) -> None:
        """Do as suggested: add the tag if the photo lacks it, and remove it if it has it."""
        with self._db.writing():
            if not self._db.rows(f"{_OPEN_FAULTS} AND p.id = ? AND t.key = ? GROUP BY p.id", [photo_id, fold(tag)]):
                raise StudioError(f"There is no open suggestion about the tag {tag!r} on that photo.")
            (self._tags.remove if self._has(photo_id, tag) else self._tags.add)([photo_id], tag)

    def dismiss_tag(self, photo_id: int, tag: str) -> None:
        """The photo is right as it is, with the tag or without it, and will not be asked about again."""
        with self._history.step(f"Dismiss suggestion of {readable(tag)}"):
            (self._tags.add if self._has(photo_id, tag) else self._tags.remove)([photo_id], tag)

    def non_objects(self) -> dict[str, str]:
        """Tags that the last run took for no object, each with its reason. Setting a tag's role answers it."""
        return dict(
            self._db.rows(
                f"""SELECT t.name, non_object FROM run_tags r {join_object_tag("r.word_id")}
                LEFT JOIN word_edits e ON e.word_id = w.id
                WHERE run_id = {CURRENT_RUN} AND non_object IS NOT NULL AND e.role IS NULL ORDER BY t.position"""
            )
        )

    def _has(self, photo_id: int, tag: str) -> bool:
        query = "SELECT 1 FROM photo_tags JOIN tags ON id = tag_id WHERE photo_id = ? AND key = ?"
        return bool(self._db.value(query, [int(photo_id), fold(tag)]))
