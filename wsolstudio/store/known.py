"""Boxes that are known to be true. They are shown and scored against, and never reach training or an export."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.records import Change
from wsolstudio.store.database import Database
from wsolstudio.store.photos import existing_photos
from wsolstudio.store.rows import placed_box

# A box is kept under the name of its tag's first word, which never changes, and shown under the tag's present name.
_FIRST_NAME = "coalesce((SELECT w.name FROM tags t JOIN words w ON w.id = t.id WHERE t.name = ?2), ?2)"
_SELECT = f"""SELECT photo_id, NULL, coalesce(present, tag), x0, y0, x1, y1, 1.0, '{BoxState.DRAWN}', difficult, crowd,
    NULL FROM known_boxes LEFT JOIN (
        SELECT w.name AS tag, t.name AS present, min(w.id) FROM words w JOIN tags t ON t.id = w.tag_id GROUP BY w.name
    ) USING (tag)"""


class KnownBoxes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, boxes: Mapping[int, Sequence[Box]]) -> None:
        """Keep these, by photo id, in place of any that were known."""
        with self._db.writing():
            self._db.run("DELETE FROM known_boxes")
            self._db.run_many(
                f"INSERT INTO known_boxes VALUES (?1, {_FIRST_NAME}, ?3, ?4, ?5, ?6, ?7, ?8)",
                [
                    (photo_id, box.tag, *map(float, box.rect), bool(box.difficult), bool(box.crowd))
                    for photo_id in existing_photos(self._db, boxes)
                    for box in boxes[photo_id]
                ],
            )
            self._db.announce(Change("Load known boxes", None))

    def of(self, photo_id: int) -> list[Box]:
        return [placed_box(row).box for row in self._db.rows(f"{_SELECT} WHERE photo_id = ?", [int(photo_id)])]

    def all(self) -> dict[int, list[Box]]:
        boxes = defaultdict(list)
        for placed in map(placed_box, self._db.rows(_SELECT)):
            boxes[placed.photo_id].append(placed.box)
        return dict(boxes)
