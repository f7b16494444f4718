"""The default method on every set and at every quality, from tags alone, as Markdown tables.

    python benchmarks/accuracy.py DATA [--parts sets seeds ablations] [--sets NAME...] [--qualities NAME...]

DATA holds a folder for each set, with photos/, tags.csv and truth.json. Contact sheets of the surest mistakes go to
benchmarks/out/.
"""

import argparse
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from PIL import Image, ImageDraw
from sets import PhotoSet, read_photos
from studio_runs import OUT, SETS, misses, print_heading, print_row, run, thirds

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import areas, intersections
from wsolstudio.core.metrics import Figures
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import QUALITIES, Finding, Settings
from wsolstudio.engine import workshop
from wsolstudio.engine.studio import candidates, crowds, look_alikes, method, strangers, views
from wsolstudio.imaging.pixels import read_pixels

TARGETS = {
    ("voc", "balanced"): "83 / 65 / 70",
    ("cards", "balanced"): "92 / 85 / 85",
    ("aquarium", "balanced"): "60 / 38 / 42",
    ("raccoon", "balanced"): "96 / 92 / 93",
    ("steel", "balanced"): "35 / 18 / 22",
    ("voc-test", "balanced"): "AP50 62",
    ("voc", "fast"): "CorLoc 73",
    ("voc", "best"): "CorLoc 85",
    ("voc-test", "best"): "AP50 68",
}
KINDS = ("part", "group", "too big", "elsewhere", "missed")
SHEET_COLUMNS, SHEET_ROWS, SHEET_SIDE = 6, 5, 280


def without_cues(*names: str) -> list:
    return [patch.dict(candidates.CUE_WEIGHTS, dict.fromkeys(names, 0.0))]


ABLATIONS = {
    "nothing": [],
    "the views": [patch.object(views, "VIEW_WEIGHTS", (0.0, 0.0, 0.0))],
    "rounds two and three": [patch.object(views, "ROUNDS", 1)],
    "competition between tags": [patch.object(method, "compete", lambda heat, trusted: heat)],
    "telling look-alikes apart": [patch.object(look_alikes, "WEIGHT", 0.0)],
    "finding strangers": [patch.object(strangers, "MOST_COST", 0.0)],
    "finding crowds": [patch.object(crowds, "FOR_THE_WHOLE", ())],
    "the heat's own regions": [
        patch.object(candidates, "HEAT_REGIONS", 1),
        patch.object(candidates, "HEAT_REGION_SCORE", 0),
    ],
    "the two cover cues": without_cues("cover", "rect cover"),
    "SAM's score": without_cues("score"),
    "wholeness": without_cues("wholeness"),
    "the part and group cues": without_cues("not a part", "not a group"),
}


def three(figures: Figures) -> str:
    return f"{figures.corloc:.1f} / {figures.ap50:.1f} / {figures.f1:.1f}"


def kind_of_error(box: Box | None, known: Sequence[Box]) -> str:
    if box is None:
        return "missed"
    objects = [other.rect for other in known if other.tag == box.tag]
    shared = intersections(box.rect, objects)[0]
    if (shared / areas(box.rect)).max() > 0.7:
        return "part"
    held = int((shared > 0.6 * areas(objects)).sum())
    return "group" if held > 1 else "too big" if held else "elsewhere"


def draw_sheet(path: Path, wrong: Sequence[tuple[Picture, Box, Sequence[Box]]]) -> None:
    sheet = Image.new("RGB", (SHEET_COLUMNS * SHEET_SIDE, SHEET_ROWS * SHEET_SIDE))
    surest = sorted(wrong, key=lambda one: -one[1].score)[: SHEET_COLUMNS * SHEET_ROWS]
    for place, (picture, box, known) in enumerate(surest):
        scale = SHEET_SIDE / max(picture.width, picture.height)
        tile = Image.fromarray(read_pixels(picture)).resize((int(picture.width * scale), int(picture.height * scale)))
        pen = ImageDraw.Draw(tile)
        for shown in (*(other for other in known if other.tag == box.tag), box):
            pen.rectangle([side * scale for side in shown.rect], outline="red" if shown is box else "lime", width=2)
        label = f"{picture.path.name} {box.tag} {box.score:.2f} {kind_of_error(box, known)}"
        pen.text((2, 2), label, "white", stroke_width=1, stroke_fill="black")
        sheet.paste(tile, (place % SHEET_COLUMNS * SHEET_SIDE, place // SHEET_COLUMNS * SHEET_SIDE))
    path.parent.mkdir(exist_ok=True)
    sheet.save(path)


def print_scores(name: str, quality: str, photos: PhotoSet, findings: Sequence[Finding], errors: str) -> None:
    figures = (three(part.score(findings)) for part in (photos, *thirds(photos)))
    print_row(name, quality, next(figures), TARGETS.get((name, quality), ""), *figures, errors)


def sets(options: argparse.Namespace) -> None:
    print_heading("Set", "Quality", "CorLoc / AP50 / F1", "Target", "Tuned on", "Unseen third", " / ".join(KINDS))
    for quality in options.qualities:
        for name in options.sets:
            photos = read_photos(options.data / name)
            test = read_photos(options.data / "voc-test") if name == "voc" else None
            result = run(photos, Settings(quality=quality, device=options.device), test.pictures if test else ())
            pictures = {picture.key: picture for picture in photos.pictures}
            wrong = [
                (pictures[finding.key], box, photos.known[finding.key])
                for finding in result.findings
                for _, box in misses(finding, photos.known[finding.key])
            ]
            kinds = Counter(kind_of_error(box, known) for _, box, known in wrong)
            print_scores(name, quality, photos, result.findings, " / ".join(str(kinds[kind]) for kind in KINDS))
            tuned_on = thirds(photos)[0].known
            draw_sheet(OUT / f"{name}-{quality}.jpg", [one for one in wrong if one[1] and one[0].key in tuned_on])
            if test:
                print_scores("voc-test", quality, test, result.detections, "")


def seeds(options: argparse.Namespace) -> None:
    print_heading("Seed", "voc: CorLoc / AP50 / F1 (CorLoc within 1.5)")
    photos = read_photos(options.data / "voc")
    for seed in range(3):
        print_row(seed, three(photos.score(run(photos, Settings(device=options.device, seed=seed)).findings)))


def ablations(options: argparse.Namespace) -> None:
    print_heading("Without", *options.sets)
    collections = [read_photos(options.data / name) for name in options.sets]
    for name, patches in ABLATIONS.items():
        with ExitStack() as stack:
            # A crew's processes would not see the patches.
            for one in (*patches, patch.object(workshop, "PHOTOS_FOR_A_CREW", math.inf)):
                stack.enter_context(one)
            settings = Settings(device=options.device)
            print_row(name, *(three(photos.score(run(photos, settings).findings)) for photos in collections))


def main() -> None:
    parts = {part.__name__: part for part in (sets, seeds, ablations)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--qualities", nargs="+", choices=QUALITIES, default=QUALITIES)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
