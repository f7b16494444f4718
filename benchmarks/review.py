"""How much review the default method saves, with a simulated reviewer who answers from the known boxes.

    python benchmarks/review.py DATA [--parts doubt given effort noise interval again] [--sets NAME...]

DATA is as for benchmarks/accuracy.py. The plot of effort goes to benchmarks/out/effort.svg.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from sets import PhotoSet, read_photos
from studio_runs import OUT, SETS, misses, only, print_heading, print_row, run

from wsolstudio import BoxState, ImportOptions, Order, PhotoState, Project, Settings
from wsolstudio.core.audit import Audit, Check, draw_sample
from wsolstudio.core.box import Box
from wsolstudio.core.geometry import ious
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.run import Finding

GIVEN_PHOTOS = 5
GIVEN_TARGETS = {"voc": "15% fewer", "aquarium": "30% fewer", "steel": "30% fewer"}
DRAWING_ACTIONS = 3
DRAGGED_IOU = 0.7
GOAL = 0.95
NOISE = 0.1
SUGGESTIONS = 100
AUDITS = 200
FIXES = 20


@dataclass(frozen=True)
class Marked:
    """One photo's boxes against its known ones. Boxes on difficult objects are left out."""

    doubt: float
    boxes: list[Box]
    right: list[bool]
    missed: list[Box]


def mark(finding: Finding, known: Sequence[Box]) -> Marked:
    unfound = {place for place, box in enumerate(known) if not box.difficult}
    boxes, right = [], []
    for box in finding.boxes:
        overlaps = ious(box.rect, [other.rect for other in known])[0] * [other.tag == box.tag for other in known]
        target = int(overlaps.argmax()) if (overlaps >= MATCH_IOU).any() else None
        if target is None or not known[target].difficult:
            boxes.append(box)
            right.append(target in unfound)
            unfound -= {target}
    return Marked(finding.doubt, boxes, right, [known[place] for place in sorted(unfound)])


@cache
def first_run(folder: Path) -> tuple[PhotoSet, list[Finding]]:
    photos = read_photos(folder)
    return photos, run(photos, Settings()).findings


def marked_run(folder: Path) -> list[Marked]:
    photos, findings = first_run(folder)
    return [mark(finding, photos.known[finding.key]) for finding in findings]


def doubt(options: argparse.Namespace) -> None:
    print_heading("Set", "Errors in the most doubted fifth, % (voc: 60 or more)", "Calibration error (voc: under 0.08)")
    for name in options.sets:
        photos, findings = first_run(options.data / name)
        errors = [len(misses(one, photos.known[one.key])) for one in sorted(findings, key=lambda one: -one.doubt)]
        marked = marked_run(options.data / name)
        scores = np.array([box.score for photo in marked for box in photo.boxes])
        right = np.array([is_right for photo in marked for is_right in photo.right])
        gaps = np.bincount(np.minimum(scores * 10, 9).astype(int), weights=scores - right)
        print_row(name, 100 * sum(errors[: len(errors) // 5]) / sum(errors), f"{np.abs(gaps).sum() / len(scores):.3f}")


def with_given_boxes(photos: PhotoSet, seed: int) -> PhotoSet:
    """A few photos of each tag get that tag's known boxes, and are left out of the scores."""
    chance, boxes = random.Random(seed), {}
    for tag in sorted({tag for example in photos.examples for tag in example.tags or ()}):
        having = [example.picture.key for example in photos.examples if tag in (example.tags or ())]
        for key in chance.sample(having, min(GIVEN_PHOTOS, len(having))):
            drawn = (replace(box, state=BoxState.DRAWN) for box in photos.known[key] if box.tag == tag)
            boxes[key] = (*boxes.get(key, ()), *drawn)
    examples = [
        replace(example, decisions=boxes.get(example.picture.key, ()), reviewed=True) for example in photos.examples
    ]
    return only(replace(photos, examples=examples), (key for key in photos.known if key not in boxes))


def given(options: argparse.Namespace) -> None:
    print_heading("Set", "CorLoc from tags", f"With boxes on {GIVEN_PHOTOS} photos a tag", "Errors", "Target")
    for name in options.sets:
        photos, findings = first_run(options.data / name)
        draws = [with_given_boxes(photos, seed) for seed in range(options.draws)]
        before = float(np.mean([draw.score(findings).corloc for draw in draws]))
        after = float(np.mean([draw.score(run(draw, Settings()).findings).corloc for draw in draws]))
        print_row(name, before, after, f"{(before - after) / (100 - before):+.0%}", GIVEN_TARGETS.get(name, "no more"))


def actions_to_fix(photo: Marked) -> int:
    """A wrong box that one drag of a corner puts on a missed object costs that drag. Any other is selected and
    rejected, and any other missed object is drawn. One key accepts the photo and goes on. Clicks, which box
    most objects in one action, are not counted on.
    """
    actions, missed = 1, list(photo.missed)
    for box in (box for box, is_right in zip(photo.boxes, photo.right, strict=True) if not is_right):
        target = next((other for other in missed if other.tag == box.tag and one_drag_apart(box, other)), None)
        actions += 1 if target else 2
        missed = [other for other in missed if other is not target]
    return actions + DRAWING_ACTIONS * len(missed)


def one_drag_apart(box: Box, known: Box) -> bool:
    dragged = [
        [known.rect[side] if side in (x, y) else box.rect[side] for side in range(4)] for x in (0, 2) for y in (1, 3)
    ]
    return bool(ious(dragged, known.rect).max() >= DRAGGED_IOU)


def effort_curve(photos: Sequence[Marked]) -> list[tuple[float, float]]:
    """The actions so far, as a share of drawing every box, and the lesser of precision and recall, after each photo."""
    right, boxes = sum(sum(photo.right) for photo in photos), sum(len(photo.right) for photo in photos)
    objects = right + sum(len(photo.missed) for photo in photos)
    actions, curve = 0, [(0.0, right / max(boxes, objects))]
    for photo in photos:
        actions += actions_to_fix(photo)
        right, boxes = right + len(photo.missed), boxes + len(photo.missed) - photo.right.count(False)
        curve.append((actions / (DRAWING_ACTIONS * objects), right / max(boxes, objects)))
    return curve


def effort(options: argparse.Namespace) -> None:
    print_heading("Set", "Actions to 95% precision and recall, % of drawing (voc: 25 or less)", "In random order")
    panels = []
    for place, name in enumerate(options.sets):
        marked = marked_run(options.data / name)
        orders = sorted(marked, key=lambda photo: -photo.doubt), random.Random(0).sample(marked, len(marked))
        curves = [effort_curve(order) for order in orders]
        print_row(name, *(100 * next(cost for cost, quality in curve if quality >= GOAL) for curve in curves))
        panels.append(f'<g transform="translate({40 + 240 * place} 30)">{effort_panel(name, curves)}</g>')
    OUT.mkdir(exist_ok=True)
    key = (
        "Lesser of precision and recall (0 to 1) against actions (0 to 150% of drawing). Blue: by doubt. Grey: random."
    )
    (OUT / "effort.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{240 * len(panels) + 40}" height="270" font-size="13" '
        f'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>{"".join(panels)}'
        f'<text x="40" y="255">{key} Dashed: 95%.</text></svg>\n'
    )


def effort_panel(name: str, curves: Iterable[list[tuple[float, float]]]) -> str:
    lines = [
        f'<polyline fill="none" stroke="{colour}" stroke-width="2" points="'
        + " ".join(f"{min(cost / 1.5, 1) * 200:.0f},{200 - quality * 200:.0f}" for cost, quality in curve[::5])
        + '"/>'
        for curve, colour in zip(curves, ("#0072b2", "#999"), strict=True)
    ]
    frame = '<rect width="200" height="200" fill="none" stroke="black"/>'
    goal = '<path d="M0 10H200" stroke="black" stroke-dasharray="3"/>'
    return f'<text y="-8">{name}</text>{frame}{goal}{"".join(lines)}'


def noise(options: argparse.Namespace) -> None:
    print_heading(
        "voc", "CorLoc where the tag was kept (falls by under 3)", "Real faults in the first 100 (70 or more)"
    )
    photos, findings = first_run(options.data / "voc")
    tags = sorted({tag for example in photos.examples for tag in example.tags or ()})
    chance, examples = random.Random(0), []
    for example in photos.examples:
        spoiled = set(example.tags or ())
        for tag in sorted(spoiled):
            if chance.random() < NOISE:
                spoiled.remove(tag)
                if chance.random() < 0.5:
                    spoiled.add(chance.choice([other for other in tags if other not in (example.tags or ())]))
        examples.append(replace(example, tags=frozenset(spoiled) or None))
    noisy = run(replace(photos, examples=examples), Settings()).findings
    now = {example.picture.key: example.tags or frozenset() for example in examples}
    faults = {
        example.picture.key: (example.tags or frozenset()) ^ now[example.picture.key] for example in photos.examples
    }
    suggested = sorted(((odds, one.key, tag) for one in noisy for tag, odds in one.tag_faults.items()), reverse=True)
    kept = replace(
        photos, known={key: [box for box in boxes if box.tag in now[key]] for key, boxes in photos.known.items()}
    )
    print_row("Clean tags", f"{kept.score(findings).corloc:.1f} ({photos.score(findings).corloc:.1f} of all)", "")
    print_row(
        "A tenth dropped or swapped",
        f"{kept.score(noisy).corloc:.1f} ({photos.score(noisy).corloc:.1f} of all)",
        sum(tag in faults[key] for _, key, tag in suggested[:SUGGESTIONS]),
    )


def interval(options: argparse.Namespace) -> None:
    print_heading("Set", "Correct boxes, %", f"Of {AUDITS} intervals, those that hold it, % (93 or more)")
    for name in options.sets:
        right = [is_right for photo in marked_run(options.data / name) for is_right in photo.right]
        share = sum(right) / len(right)
        box = Box("tag", (0, 0, 1, 1))
        checks = [Check(0, box, replace(box, state=BoxState.ACCEPTED if one else BoxState.REJECTED)) for one in right]
        samples = (draw_sample(range(len(right)), seed=seed) for seed in range(AUDITS))
        intervals = [Audit(tuple(checks[place] for place in sample), len(right)).interval for sample in samples]
        print_row(name, 100 * share, 100 * sum(low <= share <= high for low, high in intervals) / AUDITS)


def again(options: argparse.Namespace) -> None:
    """Through the command line, with the start of the program and the saving of the run."""
    print_heading("voc", f"Localize again after {FIXES} fixes, s (under 20)")
    folder = options.data / "voc"
    photos = read_photos(folder)
    with tempfile.TemporaryDirectory() as scratch:
        place = options.project or Path(scratch, "project")
        with Project(place, create=True) as project:
            if not project.runs.current():
                project.import_photos(folder / "photos", ImportOptions(tags=folder / "tags.csv"))
                project.localize()
            for photo in project.photos.many(project.photos.ids(state=PhotoState.TO_REVIEW, order=Order.DOUBT)[:FIXES]):
                project.boxes.give({photo.id: photos.known[photo.picture.key]})
        started = time.perf_counter()
        subprocess.run(
            [Path(sys.executable).with_name("wsolstudio"), "localize", place], check=True, capture_output=True
        )
        print_row("Whole command", time.perf_counter() - started)


def main() -> None:
    parts = {part.__name__: part for part in (doubt, given, effort, noise, interval, again)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--draws", type=int, default=3, help="how many choices of given photos to average")
    parser.add_argument(
        "--project", type=Path, help="a localized project of voc for `again` to edit, to save a first run"
    )
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
