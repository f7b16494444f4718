"""Collections made from voc for benchmarks/speed.py. Each is a folder with `photos`, `tags.csv` and `truth.json`."""

import csv
import json
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sets import read_photos

from wsolstudio.core.box import Box

JPEG_QUALITY = 92


@dataclass(frozen=True)
class Shot:
    name: str
    original: Path
    size: tuple[int, int]
    tags: frozenset[str]
    boxes: Sequence[Box]
    """A shot without any is not scored."""
    develop: Callable[[Image.Image], Image.Image] | None = None


def read_shots(folder: Path, count: int) -> list[Shot]:
    photos = read_photos(folder, count)
    pairs = ((example.picture, example.tags or frozenset()) for example in photos.examples)
    return [Shot(one.path.name, one.path, (one.width, one.height), tags, photos.known[one.key]) for one, tags in pairs]


def write_shots(shots: Sequence[Shot], folder: Path) -> Path:
    def write(shot: Shot) -> None:
        if shot.develop:
            with Image.open(shot.original) as image:
                shot.develop(image.convert("RGB")).save(folder / "photos" / shot.name, quality=JPEG_QUALITY)
        else:
            shutil.copyfile(shot.original, folder / "photos" / shot.name)

    (folder / "photos").mkdir(parents=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, shots))
    with (folder / "tags.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "tags"), *((shot.name, ";".join(sorted(shot.tags))) for shot in shots)])
    (folder / "truth.json").write_text(json.dumps(_truth([shot for shot in shots if shot.boxes])))
    return folder


def _truth(shots: Sequence[Shot]) -> dict[str, list[dict[str, object]]]:
    tags = sorted({box.tag for shot in shots for box in shot.boxes})
    placed = [(image, box, box.rect) for image, shot in enumerate(shots) for box in shot.boxes]
    return {
        "images": [
            {"id": image, "file_name": shot.name, "width": shot.size[0], "height": shot.size[1]}
            for image, shot in enumerate(shots)
        ],
        "categories": [{"id": number, "name": tag} for number, tag in enumerate(tags)],
        "annotations": [
            {"id": number, "image_id": image, "category_id": tags.index(box.tag)}
            | {"bbox": [x0, y0, x1 - x0, y1 - y0], "difficult": int(box.difficult)}
            for number, (image, box, (x0, y0, x1, y1)) in enumerate(placed)
        ],
    }


def resized(shot: Shot, megapixels: float) -> Shot:
    """With grain, so that a large file is as heavy as a camera's."""
    scale = (megapixels * 1e6 / shot.size[0] / shot.size[1]) ** 0.5
    width, height = (round(side * scale) for side in shot.size)

    def develop(image: Image.Image) -> Image.Image:
        grain = np.random.default_rng(0).integers(0, 16, (height, width, 1), np.uint8)
        return Image.fromarray(np.asarray(image.resize((width, height))).clip(max=240) + grain)

    boxes = [replace(box, rect=tuple(side * scale for side in box.rect)) for box in shot.boxes]
    return replace(shot, size=(width, height), boxes=boxes, develop=develop)


def multiplied(shots: Sequence[Shot], count: int) -> list[Shot]:
    """The shots, and then flipped and cropped ones. Only the first are scored."""

    def variant(shot: Shot, turn: int) -> Shot:
        def develop(image: Image.Image) -> Image.Image:
            return ImageOps.crop(ImageOps.mirror(image) if turn % 2 else image, turn)

        return replace(shot, name=f"{turn}-{shot.name}", boxes=(), develop=develop)

    return [*shots, *(variant(shots[number % len(shots)], number // len(shots)) for number in range(len(shots), count))]


def with_two_tags(shots: Sequence[Shot]) -> list[Shot]:
    return _retagged(shots, lambda shot, tag: tag if tag == "person" else "thing")


def with_many_tags(shots: Sequence[Shot], count: int) -> list[Shot]:
    """Each tag is split into several, which its photos get in turn."""
    seen: Counter[str] = Counter()
    turns = {}
    for shot in shots:
        for tag in sorted(shot.tags):
            turns[shot.name, tag] = seen[tag]
            seen[tag] += 1
    splits = Counter(tag for _, tag in sorted(turns, key=turns.__getitem__)[:count])
    return _retagged(shots, lambda shot, tag: f"{tag} {turns[shot.name, tag] % splits[tag]}")


def _retagged(shots: Sequence[Shot], rename: Callable[[Shot, str], str]) -> list[Shot]:
    return [
        replace(
            shot,
            tags=frozenset(rename(shot, tag) for tag in shot.tags),
            boxes=[replace(box, tag=rename(shot, box.tag)) for box in shot.boxes if box.tag in shot.tags],
        )
        for shot in shots
    ]
