"""Finding and reading photos."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Order, Photo, PhotoState
from wsolstudio.core.tag import Role, tag_key
from wsolstudio.core.wording import readable
from wsolstudio.store import troubles
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import STATE_BITS
from wsolstudio.store.rows import BOX_COLUMNS, file_path, picture, placed_box

READ_AT_ONCE = 500

_LISTED = f"NOT states & {STATE_BITS[PhotoState.CHANGED]}"
_ORDERS = {
    Order.NAME: ("photos_by_name", "folded_name, frame"),
    Order.DOUBT: ("photos_by_doubt", "doubt DESC, folded_name, frame"),
}


def fold(text: str) -> str:
    """The form in which names are searched and sorted."""
    return tag_key(readable(text))


def existing_photos(db: Database, photo_ids: Iterable[int]) -> list[int]:
    """The ids, each once. Raises StudioError if one is of no photo."""
    ids = list(dict.fromkeys(int(each) for each in photo_ids))
    stray = db.value("SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM photos)", [id_list(ids)])
    if stray is not None:
        raise StudioError(f"The project has no photo with the id {stray}.")
    return ids


@cache
def _states(bits: int) -> frozenset[PhotoState]:
    return frozenset(state for state, bit in STATE_BITS.items() if bits & bit)


class Photos:
    def __init__(self, db: Database) -> None:
        self._db = db

    def __len__(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM photos WHERE {_LISTED}"))

    def __iter__(self) -> Iterator[Photo]:
        return self.each(self.ids())

    def ids(
        self,
        tag: str | None = None,
        state: PhotoState | None = None,
        text: str = "",
        order: Order = Order.NAME,
        among: Iterable[int] | None = None,
    ) -> list[int]:
        """The photos that pass every filter. `text` is looked for in a photo's name and in its tags."""
        index, columns = _ORDERS[order]
        test = f"states & {STATE_BITS[state]} AND " if state else ""
        test += "true" if state == PhotoState.CHANGED else _LISTED
        with_tags = "SELECT photo_id AS id FROM tags CROSS JOIN photo_tags ON tag_id = tags.id WHERE {}"
        text = fold(text)
        ordered = f"SELECT id FROM photos INDEXED BY {index} WHERE {test} AND {{}} ORDER BY {columns}"
        # Each query reads one index from end to end. Arrays of ids meet faster here than by a look-up for each photo.
        with self._db.reading():
            if text and len(by_tag := self._ids(with_tags.format("instr(key, ?)"), text)):
                ids = self._ids(ordered.format("true"))
                by_name = self._ids("SELECT id FROM photos WHERE instr(folded_name, ?)", text)
                ids = ids[np.isin(ids, np.concatenate([by_tag, by_name]))]
            else:
                ids = self._ids(ordered.format("instr(folded_name, ?)"), text)
            if tag is not None:
                ids = ids[np.isin(ids, self._ids(with_tags.format("key = ?"), fold(tag)))]
        found: list[int] = ids.tolist()
        return found if among is None else list(filter(set(among).__contains__, found))

    def counts(self) -> dict[PhotoState, int]:
        """How many photos `ids` gives for each state."""
        counts: Counter[PhotoState] = Counter()
        for bits, count in self._db.rows("SELECT states, count(*) FROM photos GROUP BY states"):
            for state in {PhotoState.CHANGED} & _states(bits) or _states(bits):
                counts[state] += count
        return {state: counts[state] for state in PhotoState}

    def get(self, photo_id: int) -> Photo:
        return self.many([photo_id])[0]

    def many(self, photo_ids: Iterable[int]) -> list[Photo]:
        return list(self.each(photo_ids))

    def each(self, photo_ids: Iterable[int]) -> Iterator[Photo]:
        """In the order given, and read a few at a time."""
        ids = existing_photos(self._db, photo_ids)
        for start in range(0, len(ids), READ_AT_ONCE):
            with troubles.decoding(self._db.folder):
                photos = self._read(ids[start : start + READ_AT_ONCE])
            yield from photos

    def find(self, name: str | Path) -> Photo:
        """The one photo with this path or this name in the collection. A clip's frame is named as `clip.mp4#12`."""
        text, _, frame = str(name).rpartition("#")
        found = self._named(str(name), None) or (self._named(text, int(frame)) if frame.isdecimal() else [])
        if not found:
            raise StudioError(f"The project has no photo named {name}.")
        if len(found) > 1:
            raise StudioError(f"{len(found)} photos are named {name}. Give a full path, and for a clip add #FRAME.")
        return self.get(found[0])

    def paths(self, photo_id: int) -> list[Path]:
        """Every file that holds the photo."""
        query = "SELECT root, name FROM files JOIN sources ON id = source_id WHERE photo_id = ? ORDER BY id, name"
        return [file_path(*row) for row in self._db.rows(query, [int(photo_id)])]

    def ids_by_key(self) -> dict[str, int]:
        return dict(self._db.rows("SELECT key, id FROM photos"))

    def _ids(self, query: str, *parameters: object) -> NDArray[np.int64]:
        """One string crosses into Python far faster than 100,000 rows."""
        listed = self._db.value(f"SELECT json_group_array(id) FROM ({query})", parameters)
        return np.fromstring(listed[1:-1], np.int64, sep=",")

    def _named(self, name: str, frame: int | None) -> list[int]:
        path = Path(name).resolve()
        found: set[int] = set()
        for source_id, stored in self._db.rows("SELECT id, root FROM sources"):
            root = file_path(stored)
            within = path.relative_to(root) if path.is_relative_to(root) else Path(name)
            found.update(
                self._db.column(
                    "SELECT photo_id FROM files WHERE source_id = ? AND name = ? AND frame = coalesce(?, frame)",
                    [source_id, os.fsencode(within.as_posix()), frame],
                )
            )
        return sorted(found)

    def _read(self, ids: list[int]) -> list[Photo]:
        db, wanted = self._db, [id_list(ids)]
        tags: dict[int, list[tuple[str, str]]] = defaultdict(list)
        boxes: dict[int, list[Box]] = defaultdict(list)
        with db.reading():
            rows = db.rows(
                f"""SELECT p.id, key, root, name, width, height, frame, states, p.doubt, reasons, signature, split,
                seconds, taken FROM photos p JOIN sources ON sources.id = source_id
                LEFT JOIN findings f ON f.run_id = p.run_id AND f.photo_id = p.id WHERE p.id IN {IDS}""",
                wanted,
            )
            for photo_id, name, role in db.rows(
                f"""SELECT photo_id, name, role FROM photo_tags CROSS JOIN tags ON id = tag_id
                WHERE photo_id IN {IDS} ORDER BY position""",
                wanted,
            ):
                tags[photo_id].append((name, role))
            for view in ("decided_boxes", "open_suggestions"):
                query = f"SELECT {BOX_COLUMNS} FROM {view} WHERE photo_id IN {IDS} AND state != 'rejected'"
                for placed in map(placed_box, db.rows(f"{query} ORDER BY score DESC, id", wanted)):
                    boxes[placed.photo_id].append(placed.box)
        photos = {}
        for photo_id, key, root, name, width, height, frame, bits, doubt, reasons, signature, *rest in rows:
            states = _states(bits)
            photos[photo_id] = Photo(
                photo_id,
                picture(key, file_path(root, name), width, height, frame),
                os.fsdecode(name),
                tuple(tag for tag, _ in tags[photo_id]),
                tuple(tag for tag, role in tags[photo_id] if role == Role.OBJECT),
                tuple(boxes[photo_id]),
                states,
                doubt,
                tuple(json.loads(reasons)) if reasons and PhotoState.REVIEWED not in states else (),
                signature or b"",
                *rest,
            )
        return [photos[photo_id] for photo_id in ids]
