"""YOLO: a text file a photo, with a class number and a centre, width and height as fractions of the picture."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import yaml

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.exporter import Dataset, ExportedPhoto
from wsolstudio.formats.annotated import FRACTIONS, AnnotatedPhoto, Annotations
from wsolstudio.formats.annotation_files import (
    AnnotationFiles,
    Malformed,
    ends_of,
    given_box,
    number,
    side_in,
    tag_named,
    tags_of,
)
from wsolstudio.formats.names import NameIndex
from wsolstudio.formats.outlines import Outline, read_segmentation
from wsolstudio.formats.text import Decoder, write_lines

MAX_FILE_BYTES = 32 * 2**20
MAX_CLASS_FILE_BYTES = 2**20

_STEPS = 500_000
"""Edges are rounded to this grid, on which six decimals give centres and sizes exactly, and so never pass 0 or 1."""
_CLASS_LISTS = ("classes.txt", "labels.txt")
_NO_CLASS = re.compile(r"# .*|.*:|classes|names|labels|categories|tags", re.IGNORECASE)
_LABEL_LINE = re.compile(rb"\W{0,4}\d+(?:\.0*)?(?:[ \t,]+[-+]?[\d.]+(?:[eE][-+]?\d+)?){4}")


class YoloExporter:
    title = "YOLO"
    holds_masks = False

    def picture_path(self, photo: ExportedPhoto) -> PurePosixPath:
        return PurePosixPath("images", photo.split, f"{photo.id}.jpg")

    def write(self, dataset: Dataset, folder: Path, monitor: Monitor) -> None:
        classes = {tag: number for number, tag in enumerate(dataset.tags)}
        for split in dataset.splits:
            for kind in ("images", "labels"):
                (folder / kind / split).mkdir(parents=True, exist_ok=True)
        for photo in monitor.track(dataset.photos, "Writing annotations", len(dataset.photos)):
            lines = (f"{classes[box.tag]} {_fractions(box, photo)}" for box in photo.boxes)
            write_lines(folder / "labels" / photo.split / f"{photo.id}.txt", lines)
        # Always quoted: versions of YAML differ on which bare words are numbers and truth values.
        names = (yaml.safe_dump(tag, default_style='"', width=math.inf).strip() for tag in dataset.tags)
        write_lines(
            folder / "data.yaml",
            [
                *(f"{split}: images/{split}" for split in dataset.splits),
                f"nc: {len(dataset.tags)}",
                "names:",
                *(f"  {number}: {name}" for number, name in enumerate(names)),
            ],
        )


def _fractions(box: Box, photo: ExportedPhoto) -> str:
    centres, sizes = [], []
    for start, end, size in ((*box.rect[0::2], photo.width), (*box.rect[1::2], photo.height)):
        first = min(round(start / size * _STEPS), _STEPS - 1)
        last = max(round(end / size * _STEPS), first + 1)
        centres.append((first + last) / 2 / _STEPS)
        sizes.append((last - first) / _STEPS)
    return " ".join(f"{value:.6f}" for value in (*centres, *sizes))


def holds_yolo(files: AnnotationFiles) -> bool:
    if _is_class_file(files.path):
        return True
    texts = files.ending(".txt")
    return any(map(_starts_as_labels, texts[:: len(texts) // 500 + 1])) or (
        any(_in_labels_folder(file, files) for file in texts) and any(map(_is_class_file, _class_places(files)))
    )


def _starts_as_labels(file: Path) -> bool:
    return _LABEL_LINE.match(ends_of(file, 256).lstrip()) is not None


def _in_labels_folder(file: Path, files: AnnotationFiles) -> bool:
    return "labels" in f"{files.root.name}/{files.name_of(file)}".lower().split("/")


def _is_class_file(file: Path) -> bool:
    if file.suffix.lower() in (".yaml", ".yml"):
        return re.search(rb"\bnames\W?\s*:", ends_of(file)) is not None
    if file.name.lower() in _CLASS_LISTS:  # Unless it holds the labels of a photo by that name.
        return file.is_file() and bool(ends_of(file, 256).strip()) and not _starts_as_labels(file)
    return file.suffix.lower() == ".names" and file.is_file()


def _class_places(files: AnnotationFiles) -> Iterator[Path]:
    """The likeliest first. The path may be `labels/train`, below the folder that names the classes."""
    yield files.path
    below = (*files.ending(".yaml", ".yml"), *files.ending(".names", ".txt"))
    yield from sorted(below, key=lambda file: (len(file.parts), file.stem.lower() not in ("data", "dataset")))
    for folder in (files.root, *files.root.parents[:2]):
        for pattern in ("data.y*ml", "*.y*ml", "*.names", *_CLASS_LISTS):
            yield from sorted(folder.glob(pattern))
        if folder.name.lower() != "labels" and not side_in(folder.name):
            break  # Further up are other data sets' names.


def read_yolo(files: AnnotationFiles) -> Annotations:
    class_file = next(filter(_is_class_file, _class_places(files)), None)
    if class_file is None:
        raise StudioError(
            f"The YOLO labels in {files.root} number their classes, and nothing names them. "
            "Put a data.yaml with `names`, or a classes.txt with a name a line, beside them."
        )
    if class_file == files.path:
        files = AnnotationFiles(files.root, files.decoder)
    texts = [file for file in files.ending(".txt") if not _is_class_file(file)]
    # The nearest names count: labelImg keeps a list in each folder, and a folder may hold several data sets.
    names_in = {file.parent: file for file in reversed([class_file, *filter(_is_class_file, _class_places(files))])}
    named = {file: _read_classes(file, files.decoder) for file in names_in.values()}
    of_poses = {file for file in named if b"kpt_shape" in ends_of(file)}

    def read(file: Path) -> AnnotatedPhoto:
        nearest = next((names_in[folder] for folder in file.parents if folder in names_in), class_file)
        objects = list(_read_objects(file, named[nearest], nearest in of_poses, files.decoder))
        boxes, outlines = tuple(box for box, _ in objects), tuple(outline for _, outline in objects)
        *folders, stem = files.name_of(file.with_suffix("")).split("/")
        name = "/".join([*("images" if folder.lower() == "labels" else folder for folder in folders), stem])
        return AnnotatedPhoto((name,), tags_of(boxes), stated_boxes=boxes, stated_size=FRACTIONS, outlines=outlines)

    # Lists of pictures and read-me files lie among the labels, so outside `labels` a file must look like one.
    label_folders = {file.parent for file in texts if not _in_labels_folder(file, files) and _starts_as_labels(file)}
    labels = [
        file
        for file in texts
        if _in_labels_folder(file, files) or (file.parent in label_folders and not _starts_with_a_word(file))
    ]
    notes: list[str] = []
    photos = files.read_each(labels, read, notes)
    sides = files.sides({file.parent for file in photos})
    listed = _listed_sides(files, set(texts) - set(labels), photos.values(), notes)
    return Annotations(
        "YOLO",
        tuple(replace(photo, split=sides[file.parent] or listed.get(photo.names[0])) for file, photo in photos.items()),
        tuple(tag for _, tag in sorted(named[class_file].items())),
        tuple(notes),
    )


def _listed_sides(
    files: AnnotationFiles, texts: Iterable[Path], photos: Iterable[AnnotatedPhoto], notes: list[str]
) -> dict[str, str]:
    """By photo name, from lists of pictures such as Darknet's train.txt and Ultralytics' autosplit_val.txt."""
    lists = {file: side for file in sorted(texts) if (side := side_in(file.name))}
    if len(set(lists.values())) < 2:  # CVAT lists every picture in a train.txt.
        return {}
    index = NameIndex(photo.names[0] for photo in photos)
    contents = files.read_each(lists, lambda file: files.decoder.read(file, MAX_FILE_BYTES), notes)
    # Train goes first, so that a picture on two lists is not trained on.
    in_turn = sorted(contents, key=lambda file: lists[file] != "train")
    found = {file: index.resolve(filter(str.strip, contents[file].splitlines())) for file in in_turn}
    return {names[0]: lists[file] for file in found for names in found[file].values() if len(names) == 1}


def _starts_with_a_word(file: Path) -> bool:
    return re.match(rb"[^\w]*[A-Za-z]", ends_of(file, 64)) is not None


def _read_classes(file: Path, decoder: Decoder) -> dict[int, str]:
    text = decoder.read(file, MAX_CLASS_FILE_BYTES)
    try:
        if file.suffix.lower() not in (".yaml", ".yml"):
            return dict(enumerate(_listed_classes(text.rstrip().splitlines())))
        content = yaml.load(text, yaml.BaseLoader)  # It builds only text, lists and maps: a class "no" stays "no".
        names = content.get("names") if isinstance(content, dict) else None
        if not isinstance(names, list | dict):
            raise Malformed("`names` is neither a list nor a map from numbers")
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number(index, "a class number")): tag_named(name) for index, name in pairs}
    except (Malformed, yaml.YAMLError, ValueError, RecursionError) as error:
        raise StudioError(f"Cannot read the classes in {file}: {' '.join(str(error).split())}.") from error


def _listed_classes(lines: list[str]) -> Iterator[str]:
    """A line's place is its number, so a line that is no class would give every box its neighbour's tag."""
    numbered = [re.fullmatch(rf"\s*{index}[\s:.,;]+(\D.*)", line) for index, line in enumerate(lines)]
    names = [match[1] for match in numbered if match] if len(lines) > 1 and all(numbered) else lines
    for row, name in enumerate(names, 1):
        if not name.strip() or _NO_CLASS.fullmatch(name.strip()):
            raise Malformed(f"line {row} is empty, a title or a remark, and each line should be one class's name")
        yield tag_named(re.sub(r"""^\s*(["'])(.+)\1\s*$""", r"\2", name))


def _read_objects(
    file: Path, classes: dict[int, str], keypoints: bool, decoder: Decoder
) -> Iterator[tuple[Box, Outline | None]]:
    for row, line in enumerate(decoder.read(file, MAX_FILE_BYTES).splitlines(), 1):
        fields = line.partition("#")[0].split()
        if len(fields) == 1:
            fields = fields[0].split(",")
        if not fields:
            continue
        index, *values = (number(field.rstrip(","), f"a value on line {row}") for field in fields)
        if not index.is_integer() or int(index) not in classes:
            raise Malformed(f"line {row} has class {index:g}, which is not among the {len(classes)} that are named")
        if len(values) in (4, 5) or (keypoints and len(values) > 5):  # A fifth alone is a detector's confidence.
            x, y, width, height = values = values[:4]
            rect = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        elif len(values) >= 6 and len(values) % 2 == 0:  # A polygon, or a turned box's corners.
            rect = min(values[0::2]), min(values[1::2]), max(values[0::2]), max(values[1::2])
        else:
            raise Malformed(f"line {row} has {len(fields)} values, which are neither a box nor a polygon")
        if max(map(abs, values)) > 1.5:
            raise Malformed(f"line {row} has values above 1, and YOLO's are fractions of the picture")
        yield given_box(classes[int(index)], rect), read_segmentation([values])
