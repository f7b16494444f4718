"""COCO: one JSON file a split, with boxes as x, y, width and height."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress, count
from pathlib import Path, PurePosixPath
from typing import Any

from wsolstudio.core.box import Box
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted, some_of
from wsolstudio.extensions.exporter import Dataset, ExportedPhoto
from wsolstudio.formats.annotated import AnnotatedPhoto, Annotations
from wsolstudio.formats.annotation_files import (
    AnnotationFiles,
    Malformed,
    ends_of,
    flag,
    given_box,
    number,
    size_or_none,
    tag_named,
    tags_of,
)
from wsolstudio.formats.manifest import MANIFEST
from wsolstudio.formats.outlines import Outline, Polygons, mask_record, read_segmentation
from wsolstudio.formats.text import write_lines

MAX_FILE_BYTES = 2**30

_OTHER_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_")
"""Files beside COCO's own `instances_*`, which describe the same photos."""

Record = dict[str, Any]


class CocoExporter:
    title = "COCO"
    holds_masks = True

    def picture_path(self, photo: ExportedPhoto) -> PurePosixPath:
        return PurePosixPath("images", f"{photo.id}.jpg")

    def write(self, dataset: Dataset, folder: Path, monitor: Monitor) -> None:
        classes = {tag: number for number, tag in enumerate(dataset.tags, 1)}
        images, items, item_ids = defaultdict(list), defaultdict(list), count(1)
        for image_id, photo in enumerate(monitor.track(dataset.photos, "Writing annotations", len(dataset.photos)), 1):
            name = self.picture_path(photo).name
            images[photo.split].append(
                {"id": image_id, "file_name": name, "width": photo.width, "height": photo.height}
            )
            for box in photo.boxes:
                item = box_record(box, next(item_ids), image_id, classes[box.tag])
                items[photo.split].append(item | mask_record(box, photo.width, photo.height))
        for split in dataset.splits:
            content = {
                "info": {"description": f"The {split} split of a WSOL Studio export"},
                "licenses": [],
                "categories": [{"id": id_, "name": tag, "supercategory": ""} for tag, id_ in classes.items()],
                "images": images[split],
                "annotations": items[split],
            }
            write_lines(folder / "annotations" / f"instances_{split}.json", [json.dumps(content)])


def box_record(box: Box, id_: int, image_id: int, category_id: int) -> Record:
    x0, y0, x1, y1 = (round(float(value), 2) for value in box.rect)
    width, height = max(round(x1 - x0, 2), 0.01), max(round(y1 - y0, 2), 0.01)
    return {
        "id": id_,
        "image_id": image_id,
        "category_id": category_id,
        "bbox": [x0, y0, width, height],
        "area": round(width * height, 4),
        "iscrowd": int(box.crowd),
        "difficult": int(box.difficult),
    }


def holds_coco(files: AnnotationFiles) -> bool:
    return bool(_coco_files(files))


def _coco_files(files: AnnotationFiles) -> list[Path]:
    found = files.ending(".json")
    if found == [files.path]:
        return found
    named = (file for file in found if file.name != MANIFEST and not file.name.startswith(_OTHER_TASKS))
    return [file for file in named if any(map(ends_of(file).__contains__, (b'"categories"', b'"category_id"')))]


def read_coco(files: AnnotationFiles) -> Annotations:
    notes: list[str] = []
    contents = files.read_each(_coco_files(files), lambda file: _read_file(file, files), notes)
    sides = files.sides(contents)
    photos: dict[str, AnnotatedPhoto] = {}
    # Files with a side come first: another, such as trainval, may repeat their photos.
    for file in sorted(contents, key=lambda file: sides[file] is None):
        notes += contents[file].notes
        overruled = []
        for photo in contents[file].photos:
            name = photo.names[0]
            if name not in photos:
                photos[name] = replace(photo, split=sides[file])
                continue
            photos[name] = _joined(photos[name], photo)
            if not set(photo.stated_boxes) <= set(photos[name].stated_boxes):
                overruled.append(name)
        if overruled:
            notes.append(f"Skipped boxes in {file.name} that another file has otherwise: {some_of(overruled)}.")
    classes = dict.fromkeys(tag for content in contents.values() for tag in content.classes)
    return Annotations("COCO", tuple(photos.values()), tuple(classes), tuple(notes))


def _joined(first: AnnotatedPhoto, later: AnnotatedPhoto) -> AnnotatedPhoto:
    """Each file may box other tags. Two that box the same tag are two versions, and would give each object twice."""
    size = first.stated_size if first.stated_boxes else later.stated_size
    done = tags_of(first.stated_boxes)
    new = [box.tag not in done and later.stated_size == size for box in later.stated_boxes]
    boxes = (*first.stated_boxes, *compress(later.stated_boxes, new))
    tags = tuple(dict.fromkeys((*first.tags, *later.tags)))
    return replace(
        first,
        tags=tags,
        boxed=(first.boxed or later.boxed) and len(tags) == len(tags_of(boxes)),
        stated_boxes=boxes,
        stated_size=size,
        outlines=(*first.outlines, *compress(later.outlines, new)),
        stated_areas=(*first.stated_areas, *compress(later.stated_areas, new)),
    )


def _read_file(file: Path, files: AnnotationFiles) -> Annotations:
    try:
        content = json.loads(files.decoder.read(file, MAX_FILE_BYTES), object_hook=_with_outline)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it is not valid JSON ({error})") from error
    images, categories = _by_id(content, "images"), _by_id(content, "categories")
    classes = {id_: tag_named(category.get("name")) for id_, category in categories.items()}
    items = defaultdict(list)
    for item in _records(content, "annotations"):
        items[_id(item.get("image_id"))].append(item)

    ids_by_name = defaultdict(list)  # Files that were joined may list a photo twice, each time with some of its boxes.
    for id_, image in images.items():
        ids_by_name[str(image.get("file_name") or image.get("coco_url") or id_)].append(id_)

    photos, notes, prefixes = [], [], _prefixes(file, files)
    for name, ids in ids_by_name.items():
        try:
            photos.append(_read_photo(images[ids[0]], [i for id_ in ids for i in items[id_]], classes, prefixes))
        except Malformed as error:
            notes.append(f"Skipped {name[:200]} in {file.name}: {error}.")
    _refuse_corners(photos)
    if strays := sum(len(items[id_]) for id_ in items.keys() - images.keys()):
        notes.append(f"Skipped {counted(strays, 'annotation')} in {file.name} whose image_id is of no image.")
    if not any(classes.get("0") in photo.tags for photo in photos):
        classes.pop("0", None)  # Roboflow's placeholder. Exports count from 1, so it would shift all the others.
    ordered = sorted(classes, key=lambda id_: (len(id_), id_))
    return Annotations("COCO", tuple(photos), tuple(classes[id_] for id_ in ordered), tuple(notes))


def _refuse_corners(photos: Iterable[AnnotatedPhoto]) -> None:
    """Some scripts write two corners as the bbox. Then each would fit as such, and many run far out of the picture."""
    placed = [(box.rect, photo.stated_size) for photo in photos if photo.stated_size for box in photo.stated_boxes]
    outside = sum(x1 > 1.05 * width or y1 > 1.05 * height for (_, _, x1, y1), (width, height) in placed)
    if outside > max(2, len(placed) / 4) and all(
        x0 <= x1 - x0 <= width + 1 and y0 <= y1 - y0 <= height + 1 for (x0, y0, x1, y1), (width, height) in placed
    ):
        raise Malformed("each bbox seems to be two corners, and COCO's are x, y, width and height")


def _with_outline(record: Record) -> Record:
    """Outlines are most of a large file, so each is made compact as soon as it is parsed."""
    if "segmentation" in record:
        record["segmentation"] = read_segmentation(record["segmentation"])
    return record


def _records(content: object, section: str) -> list[Record]:
    records = content.get(section) if isinstance(content, dict) else None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise Malformed(f'it has no list of "{section}", so it is not a COCO data set')
    return records


def _by_id(content: object, section: str) -> dict[str, Record]:
    by_id: dict[str, Record] = {}
    for record in _records(content, section):
        if record.get("id") is None:
            raise Malformed(f'one of its "{section}" has no id')
        if by_id.setdefault(_id(record["id"]), record) != record:
            raise Malformed(f'two of its "{section}" have the id {_id(record["id"])[:40]}')
    return by_id


def _id(value: object) -> str:
    """1, 1.0 and "1" are one id: files that went through a table mix them."""
    return str(value).removesuffix(".0")


def _prefixes(file: Path, files: AnnotationFiles) -> list[str]:
    """Where the file's photos may be. Each split's folder may have its own file, and its own 1.jpg."""
    folder = file.parent.parent if file.parent.name.lower() == "annotations" else file.parent
    if files.root.is_relative_to(folder):
        return [""]
    return [f"{files.name_of(place)}/" for place in (folder, folder / "images", folder / "data") if place.is_dir()]


def _read_photo(
    image: Record, items: Iterable[Record], classes: dict[str, str], prefixes: Iterable[str]
) -> AnnotatedPhoto:
    name = image.get("file_name") or image.get("coco_url")
    if not isinstance(name, str):
        raise Malformed("it has no file_name")
    name = name.replace("\\", "/").strip()
    tags, boxes, areas = [], [], []
    outlines: list[Outline | None] = []
    for item in items:
        if (tag := classes.get(category := _id(item.get("category_id")))) is None:
            raise Malformed(f"its category_id {category[:40]} is of no category")
        tags.append(tag)
        if box := _read_box(item, tag):
            boxes.append(box)
            outlines.append(item.get("segmentation"))
            areas.append(_read_area(item))
    return AnnotatedPhoto(
        tuple(prefix + name for prefix in prefixes),
        tuple(dict.fromkeys(tags)),
        boxed=len(boxes) == len(tags),
        stated_boxes=tuple(boxes),
        stated_size=size_or_none(image.get("width"), image.get("height")),
        outlines=tuple(outlines),
        stated_areas=tuple(areas),
    )


def _read_area(item: Record) -> float | None:
    """Many tools leave it out, or write zero."""
    try:
        area = number(item.get("area"), "area")
    except Malformed:
        return None
    return area if area > 0 else None


def _read_box(item: Record, tag: str) -> Box | None:
    """None for a label on the whole photo, as camera-trap sets have."""
    bbox, outline = item.get("bbox"), item.get("segmentation")
    if bbox:
        if not isinstance(bbox, list) or len(bbox) != 4:
            raise Malformed(f"the bbox of {tag!r} is not four numbers")
        x, y, width, height = (number(value, f"a bbox value of {tag!r}") for value in bbox)
        if max(x + width, y + height) <= 1.001 and 0 < min(width, height) < 1:
            raise Malformed(f"the bbox of {tag!r} is in fractions, and COCO's are in pixels")
        rect = x, y, x + width, y + height
    elif isinstance(outline, Polygons):
        xs, ys = (
            [number(value, "a polygon's point") for part in outline.parts for value in part[at::2]] for at in (0, 1)
        )
        rect = min(xs), min(ys), max(xs), max(ys)
    else:
        return None
    return given_box(tag, rect, flag(item.get("difficult")), flag(item.get("iscrowd")))
