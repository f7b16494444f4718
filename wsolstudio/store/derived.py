"""What follows from imports, runs and edits together: the tags, which boxes are shown, and each photo's states.

Writers put the photos that they touch in the temporary table `stale`, and call `refresh` before they commit.
"""

from collections.abc import Iterable

import sqlite_utils

from wsolstudio.core.photo import PhotoState
from wsolstudio.core.tag import tag_key
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.schema import execute_script

SAME_PLACE_IOU = 0.5

STATE_BITS = {
    PhotoState.TO_REVIEW: 1,
    PhotoState.UNBOXED: 2,
    PhotoState.REVIEWED: 4,
    PhotoState.UNTAGGED: 8,
    PhotoState.EMPTY: 16,
    PhotoState.MISSING: 32,
    PhotoState.CHANGED: 64,
}


def same_place(a: str, b: str) -> str:
    """SQL that is true if two rects overlap enough to be one object. Each is given by its columns' prefix."""
    shared = f"max(0, min({a}x1, {b}x1) - max({a}x0, {b}x0)) * max(0, min({a}y1, {b}y1) - max({a}y0, {b}y0))"
    areas = f"({a}x1 - {a}x0) * ({a}y1 - {a}y0) + ({b}x1 - {b}x0) * ({b}y1 - {b}y0)"
    return f"{shared} * {1 + SAME_PLACE_IOU} >= {SAME_PLACE_IOU} * ({areas})"


def of_tag(word_id: str, tag_id: str) -> str:
    """SQL that is true if a word belongs to a tag."""
    return f"(SELECT tag_id FROM words WHERE id = {word_id}) = {tag_id}"


def join_object_tag(word_id: str) -> str:
    """SQL that joins a word as `w` and its tag as `t`, and drops the row unless that is an object."""
    return f"JOIN words w ON w.id = {word_id} JOIN tags t ON t.id = w.tag_id AND t.role = 'object'"


# Decision `d` settles suggestion `s` of tag `t`. The boxes of one run are distinct objects even where they overlap,
# so a plain yes or no to one of them says nothing of its neighbours.
ANSWERS = f"""(
    d.id = s.id
    OR ((d.from_run_id IS NOT s.run_id OR d.state = 'edited') AND {same_place("d.", "s.")}
        AND {of_tag("d.word_id", "t.id")})
    OR (d.from_run_id IS NOT s.run_id AND {same_place("d.from_", "s.")} AND {of_tag("d.from_word_id", "t.id")})
)"""

_TEMPORARY = f"""
CREATE TEMP TABLE stale (photo_id INTEGER PRIMARY KEY);

CREATE TEMP VIEW open_suggestions AS
SELECT s.id, p.id AS photo_id, t.id AS tag_id, t.name AS tag, s.word_id, s.x0, s.y0, s.x1, s.y1, s.score,
    'suggested' AS state, 0 AS difficult, 0 AS crowd,
    coalesce((SELECT mask FROM masks WHERE photo_id = p.id AND box_id = s.id), s.mask) AS mask,
    EXISTS (SELECT 1 FROM photo_tags WHERE photo_id = p.id AND tag_id = t.id) AS tagged
FROM photos p
JOIN suggestions s ON s.run_id = p.run_id AND s.photo_id = p.id
{join_object_tag("s.word_id")}
WHERE CASE WHEN EXISTS (SELECT 1 FROM photo_tags WHERE photo_id = p.id AND tag_id = t.id)
    THEN NOT EXISTS (SELECT 1 FROM reviews r WHERE r.photo_id = p.id AND {of_tag("r.word_id", "t.id")})
    ELSE s.offered AND NOT p.states & {STATE_BITS[PhotoState.REVIEWED]}
        AND NOT EXISTS (SELECT 1 FROM tag_edits e WHERE e.photo_id = p.id AND {of_tag("e.word_id", "t.id")})
    END
AND NOT EXISTS (SELECT 1 FROM decisions d WHERE d.photo_id = p.id AND {ANSWERS})
-- Two tags that were merged after the run may each have a box on the one object.
AND NOT (EXISTS (SELECT 1 FROM words WHERE tag_id = t.id AND id != w.id) AND EXISTS (
    SELECT 1 FROM suggestions twin WHERE twin.run_id = s.run_id AND twin.photo_id = p.id AND twin.word_id != s.word_id
    AND (twin.score, twin.id) > (s.score, s.id) AND {of_tag("twin.word_id", "t.id")} AND {same_place("twin.", "s.")}
));

CREATE TEMP VIEW decided_boxes AS
SELECT d.*, t.id AS tag_id, t.name AS tag,
    (SELECT mask FROM masks WHERE photo_id = d.photo_id AND box_id = d.id) AS mask
FROM decisions d {join_object_tag("d.word_id")};

CREATE TEMP VIEW object_tags AS
SELECT photo_id, tag_id FROM photo_tags CROSS JOIN tags ON tags.id = tag_id WHERE role = 'object';
"""

# A confirmed box is enough to give its photo the tag.
_TAG_PHOTOS = """
INSERT OR IGNORE INTO photo_tags
SELECT photo_id, tag_id FROM (
    SELECT f.photo_id, j.value AS word_id FROM stale CROSS JOIN files f USING (photo_id), json_each(f.word_ids) j
    WHERE NOT EXISTS (SELECT 1 FROM tag_edits e WHERE e.photo_id = f.photo_id AND e.word_id = j.value)
    UNION ALL SELECT photo_id, word_id FROM stale CROSS JOIN tag_edits USING (photo_id) WHERE present
    UNION ALL SELECT photo_id, word_id FROM stale CROSS JOIN decisions USING (photo_id) WHERE state != 'rejected'
) CROSS JOIN words ON words.id = word_id
WHERE tag_id IS NOT NULL AND (SELECT absence FROM photos WHERE id = photo_id) IS NOT 'changed'
"""

_BITS = {state.name: bit for state, bit in STATE_BITS.items()}
_SET_STATES = f"""
UPDATE photos SET states =
    CASE absence WHEN 'missing' THEN {_BITS["MISSING"]} WHEN 'changed' THEN {_BITS["CHANGED"]} ELSE 0 END
    + CASE WHEN EXISTS (SELECT 1 FROM object_tags WHERE photo_id = photos.id) THEN
        {_BITS["UNBOXED"]} * EXISTS (
            SELECT 1 FROM object_tags o WHERE o.photo_id = photos.id
            AND NOT EXISTS (SELECT 1 FROM decisions d WHERE d.photo_id = o.photo_id AND d.state != 'rejected'
                AND {of_tag("d.word_id", "o.tag_id")})
            AND NOT EXISTS (SELECT 1 FROM open_suggestions s WHERE s.photo_id = o.photo_id AND +s.tag_id = o.tag_id)
        ) + CASE WHEN EXISTS (
            SELECT 1 FROM object_tags o WHERE o.photo_id = photos.id
            AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.photo_id = o.photo_id AND {of_tag("r.word_id", "o.tag_id")})
        ) THEN {_BITS["TO_REVIEW"]} * (run_id IS NOT NULL AND absence IS NULL) ELSE {_BITS["REVIEWED"]} END
    WHEN EXISTS (SELECT 1 FROM empties WHERE photo_id = photos.id) OR EXISTS (
        SELECT 1 FROM photo_tags CROSS JOIN tags ON tags.id = tag_id WHERE photo_id = photos.id AND role = 'empty'
    ) THEN {_BITS["EMPTY"] + _BITS["REVIEWED"]}
    ELSE {_BITS["UNTAGGED"]} + {_BITS["TO_REVIEW"]} * (
        absence IS NULL AND EXISTS (SELECT 1 FROM open_suggestions s WHERE s.photo_id = photos.id)
    ) END
WHERE id IN stale
"""
_SET_DOUBTS = f"""
UPDATE photos SET doubt = (
    SELECT iif(photos.states & {_BITS["REVIEWED"]}, 0, f.doubt) FROM findings f
    WHERE f.run_id = photos.run_id AND f.photo_id = photos.id
) WHERE id IN stale
"""


def prepare(db: sqlite_utils.Database) -> None:
    """The views are made for each connection, so that no SQL is ever taken from a project's file."""
    execute_script(db, _TEMPORARY)


def mark_stale(db: Database, photo_ids: Iterable[int]) -> None:
    db.run(f"INSERT OR IGNORE INTO stale SELECT * FROM {IDS}", [id_list(photo_ids)])


def refresh(db: Database, tags_stand: bool = False) -> None:
    """`tags_stand` promises that no photo has gained or lost a tag, which saves time."""
    if not tags_stand:
        db.run("DELETE FROM photo_tags WHERE photo_id IN stale")
        db.run(_TAG_PHOTOS)
    # The mark hides a photo's offered boxes, on which its new states depend.
    db.run(f"UPDATE photos SET states = 0 WHERE id IN stale AND states & {_BITS['REVIEWED']}")
    db.run(_SET_STATES)
    db.run(_SET_DOUBTS)
    db.run("DELETE FROM stale")


def regroup_words(db: Database) -> None:
    """Make the tags from the words as they are now named, and mark the photos on which that makes a difference."""
    meaning = "SELECT words.id, tag_id, tags.role FROM words LEFT JOIN tags ON tags.id = tag_id"
    before = set(db.rows(meaning))
    tags: dict[str, tuple[int, str, str, str, int]] = {}
    members = []
    for word_id, name, role, position in db.rows(
        """SELECT id, coalesce(e.name, w.name), coalesce(e.role, w.role), coalesce(position, id)
        FROM words w LEFT JOIN word_edits e ON word_id = id
        WHERE coalesce(NOT removed, key IS NOT NULL) ORDER BY id"""
    ):
        key = tag_key(name)
        members.append((tags.setdefault(key, (word_id, key, name, role, position))[0], word_id))
    db.run("DELETE FROM tags")
    db.run("UPDATE words SET tag_id = NULL")
    db.run_many("INSERT INTO tags VALUES (?, ?, ?, ?, ?)", tags.values())
    db.run_many("UPDATE words SET tag_id = ? WHERE id = ?", members)
    if changed := {word_id for word_id, *_ in before.symmetric_difference(db.rows(meaning))}:
        db.run(
            f"""INSERT OR IGNORE INTO stale SELECT photo_id FROM (
                SELECT photo_id, value AS word_id FROM files, json_each(word_ids)
                UNION ALL SELECT photo_id, word_id FROM tag_edits UNION ALL SELECT photo_id, word_id FROM decisions
                UNION ALL SELECT photo_id, from_word_id FROM decisions UNION ALL SELECT photo_id, word_id FROM reviews
                UNION ALL SELECT photo_id, word_id FROM photos p
                    JOIN suggestions s ON s.run_id = p.run_id AND s.photo_id = p.id
            ) WHERE word_id IN {IDS}""",
            [id_list(changed)],
        )
