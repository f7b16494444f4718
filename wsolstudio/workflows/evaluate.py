"""Scores a project's boxes against known boxes."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.metrics import Comparison, Figures, score_boxes
from wsolstudio.core.photo import Photo
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted, some_of
from wsolstudio.formats.coco import box_record
from wsolstudio.workflows.truth import read_truth

COCO_FIGURES = (
    *("ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large"),
    *("ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"),
)


@dataclass(frozen=True)
class Evaluation:
    overall: Figures
    by_tag: Mapping[str, Figures]
    coco: Mapping[str, float]
    """Those of `COCO_FIGURES` that are defined, in percent: a size of which there is no object has none."""
    photo_count: int
    """Those that are both in the project and in the truth. No other is scored."""

    def as_json(self) -> dict[str, Any]:
        return {
            **_rounded(asdict(self.overall)),
            "photos": self.photo_count,
            "tags": {tag: _rounded(asdict(figures)) for tag, figures in self.by_tag.items()},
            "coco": _rounded(self.coco),
        }


def _rounded(figures: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in figures.items()}


def evaluate(
    photos: Sequence[Photo],
    truth: Path,
    monitor: Monitor,
    renamed: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Evaluation:
    known = read_truth(photos, truth, monitor, renamed, encoding)
    scored = [photo for photo in photos if photo.id in known]
    comparisons = [(photo.export_boxes, known[photo.id].boxes) for photo in scored]
    scores = score_boxes(monitor.track(comparisons, "Scoring", len(comparisons)))
    if not scores.by_tag:
        raise StudioError(f"{truth} has no box to score against on this project's photos.")
    if not any(photo.export_boxes for photo in scored):
        monitor.note("The project has no boxes on these photos yet, so every figure is 0. Localize first.")
    if unscored := len(photos) - len(scored):
        monitor.note(f"Not scored, as {truth.name} does not cover them: {counted(unscored, 'photo')}.")
    tags = {tag for photo in photos for tag in photo.object_tags}
    if unknown := [tag for tag in scores.by_tag if tag not in tags]:
        monitor.note(f"These tags of {truth.name} are on no photo here, and score 0: {some_of(unknown)}.")
    if reviewed := sum(box.state.confirmed for photo in scored for box in photo.export_boxes):
        monitor.note(f"The figures include {counted(reviewed, 'box', 'boxes')} that a person reviewed or gave.")
    monitor.report("Computing COCO's figures")
    areas = [area for photo in scored for area in known[photo.id].areas]
    return Evaluation(scores.overall, scores.by_tag, _coco_figures(comparisons, areas), len(scored))


def known_boxes(
    photos: Sequence[Photo],
    truth: Path,
    monitor: Monitor,
    renamed: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> dict[int, tuple[Box, ...]]:
    """Those that `evaluate` scores against, by photo id."""
    return {id_: known.boxes for id_, known in read_truth(photos, truth, monitor, renamed, encoding).items()}


def _coco_figures(comparisons: Sequence[Comparison], areas: Sequence[float | None]) -> dict[str, float]:
    """By COCO's own rules, which excuse crowds but know nothing of difficult objects. Each known box has an area."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    tags = sorted({box.tag for _, known in comparisons for box in known})
    classes = {tag: number for number, tag in enumerate(tags, 1)}

    def data_set(boxes_of_photos: Sequence[Sequence[Box]]) -> COCO:
        placed = [(image, box) for image, boxes in enumerate(boxes_of_photos, 1) for box in boxes if box.tag in classes]
        result = COCO()
        result.dataset = {
            "images": [{"id": image} for image in range(1, len(boxes_of_photos) + 1)],
            "categories": [{"id": number} for number in classes.values()],
            "annotations": [
                box_record(box, id_, image, classes[box.tag]) | {"score": box.score}
                for id_, (image, box) in enumerate(placed, 1)
            ],
        }
        result.createIndex()
        return result

    with redirect_stdout(io.StringIO()):
        found, known = zip(*comparisons, strict=True)
        truth = data_set(known)
        for record, area in zip(truth.dataset["annotations"], areas, strict=True):
            record["area"] = area or record["area"]
        scorer = COCOeval(truth, data_set(found), "bbox")
        scorer.evaluate()
        scorer.accumulate()
        scorer.summarize()
    return {name: 100 * float(value) for name, value in zip(COCO_FIGURES, scorer.stats, strict=True) if value >= 0}
