"""How well boxes agree with known ones, by PASCAL VOC's rules. All figures are in percent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import ious

MATCH_IOU = 0.5

Comparison = tuple[Sequence[Box], Sequence[Box]]
"""One photo's boxes, and its known boxes."""


@dataclass(frozen=True)
class Figures:
    corloc: float
    """Of the photos that hold an object of the tag, the share whose best-scored box is on one."""
    ap50: float
    """The area under the whole precision-recall curve."""
    precision: float
    recall: float
    f1: float
    objects: int
    """Known boxes that count: neither difficult nor crowds."""
    boxes: int
    """Boxes that count: all but those on a difficult object or a crowd."""


@dataclass(frozen=True)
class Scores:
    overall: Figures
    """CorLoc and AP are means over the tags; precision, recall and F1 are of all boxes together."""
    by_tag: Mapping[str, Figures]
    """The tags that have an object that counts."""


@dataclass
class _Tally:
    objects: int = 0
    localized: list[bool] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    correct: list[bool] = field(default_factory=list)

    def add(self, boxes: Sequence[Box], known: Sequence[Box]) -> None:
        """Count one tag of one photo."""
        boxes = sorted(boxes, key=lambda box: -box.score)
        overlaps = ious([box.rect for box in boxes], [box.rect for box in known])
        excused = [box.difficult or box.crowd for box in known]
        if not all(excused):
            self.objects += excused.count(False)
            self.localized.append(bool((overlaps[:1] >= MATCH_IOU).any()))
        unfound = set(range(len(known)))
        for box, row in zip(boxes, overlaps, strict=True):
            target = int(row.argmax()) if (row >= MATCH_IOU).any() else None
            if target is None or not excused[target]:
                self.scores.append(box.score)
                self.correct.append(target in unfound)
                unfound -= {target}

    def average_precision(self) -> float:
        # Among equal scores the wrong boxes come first, so that the order of the photos cannot matter.
        correct = np.array(self.correct, dtype=bool)
        correct = correct[np.lexsort((correct, np.negative(self.scores)))]
        precisions = correct.cumsum() / np.arange(1, len(correct) + 1)
        envelope = np.maximum.accumulate(precisions[::-1])[::-1]
        return float(envelope[correct].sum() / self.objects)


def score_boxes(photos: Iterable[Comparison]) -> Scores:
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    for boxes, known in photos:
        for tag in {box.tag for box in (*boxes, *known)}:
            tallies[tag].add([box for box in boxes if box.tag == tag], [box for box in known if box.tag == tag])
    by_tag = {tag: _figures([tally]) for tag, tally in sorted(tallies.items()) if tally.objects}
    return Scores(_figures(list(tallies.values())), by_tag)


def _figures(tallies: Sequence[_Tally]) -> Figures:
    present = [tally for tally in tallies if tally.objects]
    objects = sum(tally.objects for tally in tallies)
    boxes = sum(len(tally.correct) for tally in tallies)
    found = sum(sum(tally.correct) for tally in tallies)
    return Figures(
        corloc=100 * fmean([fmean(tally.localized) for tally in present] or [0]),
        ap50=100 * fmean([tally.average_precision() for tally in present] or [0]),
        precision=100 * found / max(boxes, 1),
        recall=100 * found / max(objects, 1),
        f1=200 * found / max(boxes + objects, 1),
        objects=objects,
        boxes=boxes,
    )
