"""Saves drawn photos as a collection: the photos, a table of their tags, and their true boxes."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from wsolstudio.core.box import Box


@dataclass(frozen=True)
class Sample:
    photos: Path
    """A folder of JPEG files."""
    tags: Path
    """A CSV table with the columns `file` and `tags`."""
    truth: Path
    """The boxes, as COCO JSON."""


@dataclass(frozen=True)
class Drawing:
    image: Image.Image
    tags: Sequence[str]
    boxes: Sequence[Box]


def save_collection(folder: Path, drawings: Iterable[Drawing]) -> Sample:
    sample = Sample(folder / "photos", folder / "tags.csv", folder / "truth.json")
    sample.photos.mkdir(parents=True, exist_ok=True)
    rows, images = [("file", "tags")], []
    boxes: list[tuple[int, Box]] = []
    for number, drawing in enumerate(drawings, 1):
        name = f"{number:04}.jpg"
        drawing.image.save(sample.photos / name, quality=92)
        rows.append((name, ";".join(drawing.tags)))
        images.append({"id": number, "file_name": name, "width": drawing.image.width, "height": drawing.image.height})
        boxes += [(number, box) for box in drawing.boxes]
    with sample.tags.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows(rows)
    tag_ids = {tag: number for number, tag in enumerate(sorted({box.tag for _, box in boxes}), 1)}
    truth = {
        "info": {"description": "Drawn by WSOL Studio"},
        "images": images,
        "categories": [{"id": number, "name": tag} for tag, number in tag_ids.items()],
        "annotations": [
            {"id": number, "image_id": photo, "category_id": tag_ids[box.tag], "iscrowd": 0, **_extent(box)}
            for number, (photo, box) in enumerate(boxes, 1)
        ],
    }
    sample.truth.write_text(json.dumps(truth), encoding="utf-8")
    return sample


def _extent(box: Box) -> dict[str, object]:
    x0, y0, x1, y1 = box.rect
    return {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0)}
