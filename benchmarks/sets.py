"""The benchmark sets: photos with tags to learn from, and known boxes to score by."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from wsolstudio.core.box import Box
from wsolstudio.core.metrics import Figures, score_boxes
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example, Finding
from wsolstudio.imaging.identity import identify
from wsolstudio.imaging.video import sample_frames

FRAMES_A_MASK = 12


@dataclass(frozen=True)
class PhotoSet:
    examples: list[Example]
    """All that training sees."""
    known: dict[str, list[Box]]
    """By `Picture.key`."""

    @property
    def pictures(self) -> list[Picture]:
        return [example.picture for example in self.examples]

    def score(self, findings: Iterable[Finding]) -> Figures:
        """A photo without a finding counts as one without boxes."""
        boxes = {finding.key: finding.boxes for finding in findings}
        return score_boxes((boxes.get(key, ()), known) for key, known in self.known.items()).overall


def read_photos(folder: Path, count: int | None = None) -> PhotoSet:
    """The first photos of a folder that holds photos/, tags.csv and truth.json."""
    with (folder / "tags.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))[:count]
    truth = json.loads((folder / "truth.json").read_text())
    files = {image["id"]: image["file_name"] for image in truth["images"]}
    tags = {category["id"]: category["name"] for category in truth["categories"]}
    boxes = defaultdict(list)
    for item in truth["annotations"]:
        x, y, width, height = item["bbox"]
        box = Box(tags[item["category_id"]], (x, y, x + width, y + height), difficult=bool(item["difficult"]))
        boxes[files[item["image_id"]]].append(box)
    examples = [Example(identify(folder / "photos" / row["file"]), frozenset(row["tags"].split(";"))) for row in rows]
    return PhotoSet(examples, {example.picture.key: boxes[example.picture.path.name] for example in examples})


def read_clips(folder: Path) -> tuple[PhotoSet, dict[str, np.ndarray]]:
    """The frames of clips/<tag>/ that have a mask in masks/<clip>/, and those masks by key."""
    examples, known, masks = [], {}, {}
    for clip in sorted(folder.glob("clips/*/*")):
        for picture, _ in sample_frames(clip, FRAMES_A_MASK):
            with Image.open(folder / "masks" / clip.stem / f"{picture.frame:05}.png") as image:
                mask = image.convert("L").resize((picture.width, picture.height), Image.Resampling.NEAREST)
            examples.append(Example(picture, frozenset({clip.parent.name})))
            known[picture.key] = [Box(clip.parent.name, mask.getbbox())]
            masks[picture.key] = np.asarray(mask) > 0
    return PhotoSet(examples, known), masks
