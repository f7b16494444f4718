"""Reading what runs produced. Each photo shows the last run that looked at it."""

import json
from datetime import datetime
from pathlib import Path

import numpy as np

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.records import Comparison, Point, Run
from wsolstudio.core.run import Evidence, Settings
from wsolstudio.store import file, troubles
from wsolstudio.store.database import Database
from wsolstudio.store.derived import join_object_tag, of_tag, same_place
from wsolstudio.store.rows import placed_box

FLOATS = np.dtype("<f4")

CURRENT_RUN = "(SELECT max(id) FROM runs WHERE figures IS NOT NULL)"
HEADS_RUN = "(SELECT id FROM runs WHERE figures IS NOT NULL ORDER BY trial, id DESC LIMIT 1)"
"""A trial's heads have seen few photos, so they serve only until there is a whole run."""

_TAGGED = join_object_tag("word_id")


def heads_file(folder: Path, run_id: int) -> Path:
    return folder / file.HEADS_FOLDER / f"run-{run_id:d}.safetensors"


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Run]:
        """Those that finished, newest first."""
        rows = self._db.rows(
            """SELECT id, settings, started, trial, has_boxes, figures FROM runs
            WHERE figures IS NOT NULL ORDER BY id DESC"""
        )
        with troubles.decoding(self._db.folder):
            return [
                Run(
                    run_id,
                    Settings(**json.loads(settings)),
                    datetime.fromisoformat(started),
                    trial=bool(trial),
                    current=run_id == rows[0][0],
                    has_boxes=bool(has_boxes),
                    **json.loads(figures),
                )
                for run_id, settings, started, trial, has_boxes, figures in rows
            ]

    def current(self) -> Run | None:
        return next(iter(self.all()), None)

    def evidence(self, photo_id: int) -> tuple[Evidence, ...]:
        """What the model saw in a photo, one for each tag."""
        rows = self._db.rows(
            f"""SELECT t.name, heat_rows, heat_columns, heat, proposals, views, agreement, max(score)
            FROM photos p CROSS JOIN evidence e ON e.run_id = p.run_id AND e.photo_id = p.id {_TAGGED}
            WHERE p.id = ? GROUP BY t.id ORDER BY t.position""",
            [int(photo_id)],
        )
        with troubles.decoding(self._db.folder):
            return tuple(
                Evidence(
                    tag,
                    np.frombuffer(heat, np.uint8).reshape(height, width),
                    np.frombuffer(proposals, FLOATS).reshape(-1, 5),
                    np.frombuffer(views, FLOATS).reshape(-1, 3, 5),
                    agreement,
                )
                for tag, height, width, heat, proposals, views, agreement, _ in rows
            )

    def points(self) -> list[Point]:
        """The views' agreement and the best score, for each tag of each photo."""
        rows = self._db.rows(
            f"""SELECT p.id, t.name, agreement, score FROM photos p
            CROSS JOIN evidence e ON e.run_id = p.run_id AND e.photo_id = p.id {_TAGGED} WHERE p.absence IS NULL"""
        )
        return [Point(*row) for row in rows]

    def boxes(self, run_id: int, photo_id: int) -> list[Box]:
        """All that a run suggested for a photo, whatever was decided since."""
        rows = self._db.rows(
            f"""SELECT photo_id, s.id, t.name, x0, y0, x1, y1, score, 'suggested', 0, 0, mask
            FROM suggestions s {_TAGGED} WHERE run_id = ? AND photo_id = ? ORDER BY score DESC""",
            [int(run_id), int(photo_id)],
        )
        return [placed_box(row).box for row in rows]

    def compare(self, run_id: int) -> Comparison:
        """An earlier run beside the current one."""
        with self._db.reading():
            if not self._db.value("SELECT has_boxes FROM runs WHERE id = ? AND figures IS NOT NULL", [run_id]):
                raise StudioError(f"The project does not have the boxes of run {run_id}.")
            current = self._db.value(f"SELECT {CURRENT_RUN}")
            now, then = self._matches(current, run_id), self._matches(run_id, current)
        same = sum(matched for _, matched in now)
        differing = sorted({photo_id for photo_id, matched in now + then if not matched})
        return Comparison(same, len(now) - same, sum(not matched for _, matched in then), tuple(differing))

    def heads(self) -> Path | None:
        """The trained heads that find boxes in new photos."""
        run_id = self._db.value(f"SELECT {HEADS_RUN}")
        return None if run_id is None else heads_file(self._db.folder, run_id)

    def heads_tags(self) -> dict[str, str]:
        """From the names that the heads know to those that the tags have now, for those that are still objects."""
        return dict(self._db.rows(f"SELECT r.name, t.name FROM run_tags r {_TAGGED} WHERE run_id = {HEADS_RUN}"))

    def decisions_since(self) -> int:
        """The number of boxes and tags that a person has decided since the current run began."""
        steps = f"""step IN (SELECT id FROM steps WHERE NOT undone
            AND id > coalesce((SELECT last_id FROM runs WHERE id = {CURRENT_RUN}), 0))"""
        return int(
            self._db.value(
                f"""SELECT count(*) FROM (SELECT photo_id, id FROM past_decisions WHERE {steps}
                UNION SELECT photo_id, word_id FROM past_tag_edits WHERE {steps}
                UNION SELECT photo_id, 0 FROM past_empties WHERE {steps})"""
            )
        )

    def _matches(self, run_id: int, other_id: int) -> list[tuple[int, bool]]:
        return self._db.rows(
            f"""SELECT photo_id, EXISTS (SELECT 1 FROM suggestions o WHERE o.run_id = ?2 AND o.photo_id = s.photo_id
                AND {of_tag("o.word_id", "t.id")} AND {same_place("o.", "s.")})
            FROM suggestions s {_TAGGED} WHERE run_id = ?1
            AND EXISTS (SELECT 1 FROM findings f WHERE f.run_id = ?2 AND f.photo_id = s.photo_id)""",
            [run_id, other_id],
        )
