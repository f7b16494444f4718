"""The random sample of suggestions that a person checks. The verdicts are their ordinary decisions."""

import json
from dataclasses import replace

from wsolstudio.core.audit import SAMPLE_SIZE, Audit, Check, draw_sample
from wsolstudio.core.box import BoxState
from wsolstudio.core.records import Change
from wsolstudio.store.boxes import Boxes
from wsolstudio.store.database import IDS, Database, id_list
from wsolstudio.store.derived import ANSWERS, join_object_tag
from wsolstudio.store.rows import placed_box
from wsolstudio.store.runs import CURRENT_RUN


class Audits:
    def __init__(self, db: Database, boxes: Boxes) -> None:
        self._db = db
        self._boxes = boxes

    def start(self, size: int = SAMPLE_SIZE, seed: int = 0) -> Audit:
        """Draw from the open suggestions. The sample lasts until the next one, or the next run."""
        with self._db.writing():
            population = self._boxes.ids(state=BoxState.SUGGESTED)
            sample = draw_sample(population, size, seed)
            self._db.run("DELETE FROM audits")
            self._db.run(
                f"INSERT INTO audits VALUES ({CURRENT_RUN}, ?, ?, ?)", [seed, len(population), id_list(sample)]
            )
            self._db.announce(Change("Draw a sample", frozenset()))
            return Audit(self._checks(sample), len(population), seed)

    def current(self) -> Audit | None:
        with self._db.reading():
            for seed, population, box_ids in self._db.rows("SELECT seed, population, box_ids FROM audits"):
                if checks := self._checks(json.loads(box_ids)):
                    return Audit(checks, population, seed)
        return None

    def _checks(self, box_ids: list[int]) -> tuple[Check, ...]:
        """Without the boxes of tags that are objects no longer."""
        checks = {}
        for *row, answer, is_open in self._db.rows(
            f"""SELECT photo_id, s.id, t.name, x0, y0, x1, y1, score, 'suggested', 0, 0, NULL,
            coalesce((SELECT id FROM decided_boxes WHERE id = s.id),
                (SELECT id FROM decided_boxes d WHERE d.photo_id = s.photo_id AND {ANSWERS})),
            EXISTS (SELECT 1 FROM open_suggestions WHERE id = s.id)
            FROM suggestions s {join_object_tag("s.word_id")}
            WHERE s.id IN {IDS}""",
            [id_list(box_ids)],
        ):
            placed = placed_box(row)
            decided = self._boxes.get(answer).box if answer else None
            if not answer and not is_open:  # Its tag was taken off the photo, which says that it is wrong.
                decided = replace(placed.box, state=BoxState.REJECTED)
            checks[placed.box.id] = Check(placed.photo_id, placed.box, decided)
        return tuple(checks[box_id] for box_id in box_ids if box_id in checks)
