"""Writing a run. Its rows go in a few at a time, unseen, and one last transaction makes them the current ones."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import datetime

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.records import Change
from wsolstudio.core.run import Example, Finding, Settings
from wsolstudio.store import derived, file, troubles
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import join_object_tag, of_tag, same_place
from wsolstudio.store.photos import Photos
from wsolstudio.store.rows import BOX_COLUMNS, placed_box
from wsolstudio.store.runs import FLOATS, HEADS_RUN, heads_file

PHOTOS_AT_ONCE = 200
RUNS_WITH_BOXES = 5

# What a person turned down: the rejected boxes, and the suggestions that they moved away or retagged. One that lies on
# a confirmed box of its tag was only a double or a near miss, and must not teach that the object is not there.
_REFUSED = f"""
SELECT {BOX_COLUMNS} FROM (
    SELECT photo_id, id, tag_id, tag, x0, y0, x1, y1, score, state, difficult, crowd, NULL AS mask
    FROM decided_boxes WHERE state = 'rejected'
    UNION ALL SELECT photo_id, d.id, t.id, t.name, from_x0, from_y0, from_x1, from_y1, 1, 'rejected', 0, 0, NULL
    FROM decisions d {join_object_tag("from_word_id")}
    WHERE state = 'edited'
) r WHERE NOT EXISTS (
    SELECT 1 FROM decisions d WHERE d.photo_id = r.photo_id AND d.state != 'rejected'
    AND {of_tag("d.word_id", "r.tag_id")} AND {same_place("d.", "r.")}
)"""


class RunWriter:
    """Made by `writing_run`, which sees to it that there is only one at a time."""

    def __init__(self, db: Database, settings: Settings, trial: bool) -> None:
        self._db = db
        self._began = time.monotonic()
        self._photos: dict[str, tuple[int, Example]] = {}
        with db.writing():
            self.id: int = db.value(
                """INSERT INTO runs (settings, started, last_id, trial)
                SELECT ?, ?, value, ? FROM counters WHERE name = 'id' RETURNING id""",
                [json.dumps(asdict(settings)), datetime.now().astimezone().isoformat(timespec="seconds"), trial],
            )
            db.run("INSERT INTO run_tags SELECT ?, name, id, NULL FROM tags WHERE role = 'object'", [self.id])
            self._words: dict[str, int] = dict(
                db.rows("SELECT name, word_id FROM run_tags WHERE run_id = ?", [self.id])
            )
        self.heads = heads_file(db.folder, self.id)

    def examples(self, photo_ids: Iterable[int]) -> list[Example]:
        """The photos as training sees them. Findings can be added for these alone."""
        db, ids = self._db, list(photo_ids)
        for start in range(0, len(ids), PHOTOS_AT_ONCE):
            chunk = ids[start : start + PHOTOS_AT_ONCE]
            refused: dict[int, list[Box]] = defaultdict(list)
            with db.reading():
                if dict(db.rows("SELECT name, id FROM tags WHERE role = 'object'")) != self._words:
                    raise StudioError("The tags were changed just as the run began. Start it again.")
                photos = Photos(db).many(chunk)
                for placed in map(placed_box, db.rows(f"{_REFUSED} AND photo_id IN {IDS}", [id_list(chunk)])):
                    refused[placed.photo_id].append(placed.box)
            for photo in photos:
                tags = frozenset(photo.object_tags) if photo.object_tags or photo.empty else None
                confirmed = (box for box in photo.boxes if box.state != BoxState.SUGGESTED)
                example = Example(photo.picture, tags, (*confirmed, *refused[photo.id]), photo.reviewed)
                self._photos[photo.picture.key] = photo.id, example
        return [example for _, example in self._photos.values()]

    def add(self, findings: Iterable[Finding]) -> None:
        """No transaction is open while the next finding is being made."""
        batch: list[Finding] = []
        for finding in findings:
            batch.append(finding)
            if len(batch) == PHOTOS_AT_ONCE:
                self._write(batch)
                batch = []
        self._write(batch)

    def finish(self, non_objects: Mapping[str, str], curves: Mapping[str, Sequence[float]]) -> None:
        db, run = self._db, {"run": self.id}
        [(photo_count, box_count, mean_doubt, mean_agreement)] = db.rows(
            """SELECT count(*), (SELECT count(*) FROM suggestions WHERE run_id = :run), avg(doubt),
            (SELECT avg(agreement) FROM evidence WHERE run_id = :run) FROM findings WHERE run_id = :run""",
            run,
        )
        if not photo_count:
            raise StudioError("None of the photos could be read. If they are on another drive, connect it.")
        figures = {
            "seconds": time.monotonic() - self._began,
            "photo_count": photo_count,
            "box_count": box_count,
            "mean_doubt": mean_doubt,
            "mean_agreement": mean_agreement,
            "curves": curves,
        }
        with db.writing():
            db.run("UPDATE runs SET figures = ? WHERE id = ?", [json.dumps(figures), self.id])
            db.run_many(
                "UPDATE run_tags SET non_object = ? WHERE run_id = ? AND name = ?",
                [(reason, self.id, tag) for tag, reason in non_objects.items()],
            )
            db.run("INSERT OR IGNORE INTO stale SELECT photo_id FROM findings WHERE run_id = :run", run)
            db.run("UPDATE photos SET run_id = :run WHERE id IN stale", run)
            db.run("DELETE FROM audits")
            derived.refresh(db, tags_stand=True)
            db.announce(Change("Localize", None))

    def _write(self, findings: Sequence[Finding]) -> None:
        db, words = self._db, self._words
        summaries, boxes, evidence, faults = [], [], [], []
        for finding in findings:
            photo_id, example = self._photos[finding.key]
            place, tags, picture = (self.id, photo_id), example.tags or (), example.picture
            summaries.append((*place, float(finding.doubt), json.dumps(finding.reasons), finding.signature))
            for box in finding.boxes:
                rect = clip(box.rect, picture.width, picture.height)
                if rect[2] > rect[0] and rect[3] > rect[1]:
                    boxes.append((*place, words[box.tag], *rect, float(box.score), box.tag not in tags, box.mask))
            for seen in finding.evidence:
                score = max((box.score for box in finding.boxes if box.tag == seen.tag), default=0.0)
                arrays = (seen.heat.astype("u1"), seen.proposals.astype(FLOATS), seen.views.astype(FLOATS))
                figures = (float(seen.agreement), float(score), *seen.heat.shape)
                evidence.append((*place, words[seen.tag], *figures, *(array.tobytes() for array in arrays)))
            faults += [(*place, words[tag], tag not in tags, float(odds)) for tag, odds in finding.tag_faults.items()]
        with db.writing():
            numbered = [(box_id, *row) for box_id, row in zip(db.fresh_ids(len(boxes)), boxes, strict=True)]
            db.run_many("INSERT INTO findings VALUES (?, ?, ?, ?, ?)", summaries)
            db.run_many("INSERT INTO suggestions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", numbered)
            db.run_many("INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", evidence)
            db.run_many("INSERT INTO tag_faults VALUES (?, ?, ?, ?, ?)", faults)


@contextmanager
def writing_run(db: Database, settings: Settings, trial: bool) -> Iterator[RunWriter]:
    """The lock is the operating system's, so a run that was killed leaves none behind."""
    from filelock import FileLock, Timeout

    lock = FileLock(db.folder / file.RUN_LOCK, blocking=False)
    try:
        (db.folder / file.HEADS_FOLDER).mkdir(exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StudioError("Another window or command is localizing this project. Wait for it, or cancel it.") from None
    except OSError as error:
        raise troubles.unwritable(db.folder, error) from error
    try:
        _prune(db)
        yield RunWriter(db, settings, trial)
    finally:
        with suppress(StudioError, OSError):  # Whatever is left goes before the next run.
            _prune(db)
        lock.release()


def _prune(db: Database) -> None:
    """Drop unfinished runs, evidence that no photo shows, and the boxes of all but the last few runs."""
    # The heads go first: on a full disk, that makes the room that deleting rows needs.
    needed = heads_file(db.folder, db.value(f"SELECT {HEADS_RUN}") or 0)
    for path in (db.folder / file.HEADS_FOLDER).glob("run-*"):
        if path != needed:
            path.unlink()
    recent = db.column("SELECT id FROM runs WHERE figures IS NOT NULL ORDER BY id DESC LIMIT ?", [RUNS_WITH_BOXES])
    for run_id in db.column("SELECT id FROM runs"):
        kept = run_id in recent
        if not kept:
            with db.writing():
                db.run("UPDATE runs SET has_boxes = 0 WHERE id = ? AND has_boxes", [run_id])
        for table in ("evidence", "tag_faults") if kept else ("evidence", "tag_faults", "suggestions", "findings"):
            unseen = db.column(
                f"""SELECT DISTINCT photo_id FROM {table} t WHERE t.run_id = ?
                AND t.run_id IS NOT (SELECT run_id FROM photos WHERE id = photo_id)""",
                [run_id],
            )
            for start in range(0, len(unseen), PHOTOS_AT_ONCE):
                chunk = id_list(unseen[start : start + PHOTOS_AT_ONCE])
                with db.writing():
                    db.run(f"DELETE FROM {table} WHERE run_id = ? AND photo_id IN {IDS}", [run_id, chunk])
    with db.writing():
        db.run("DELETE FROM runs WHERE figures IS NULL")
        db.run("DELETE FROM run_tags WHERE run_id NOT IN (SELECT id FROM runs)")
