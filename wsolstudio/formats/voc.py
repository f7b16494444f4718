"""PASCAL VOC: an XML file a photo, with integer corners that count from 1 and include both ends."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from wsolstudio.core.box import Box
from wsolstudio.core.progress import Monitor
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
from wsolstudio.formats.file_names import tag_file_name
from wsolstudio.formats.text import Decoder, read_bytes, write_lines

MAX_FILE_BYTES = 32 * 2**20

_YEAR = PurePosixPath("VOCdevkit/VOC2012")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_CODE_PAGE = re.compile(rb"""\s*<\?xml[^>]{,40}encoding\s*=\s*["'](?!utf)([\w-]{1,40})""", re.IGNORECASE)
"""A declared UTF-8 is often untrue, and needs no declaring where it is true."""
_LIST_NAME = re.compile(r"(?:(?P<tag>.+)_)?(?P<split>trainval|train|val|test)", re.IGNORECASE)


class VocExporter:
    title = "PASCAL VOC"
    holds_masks = False

    def picture_path(self, photo: ExportedPhoto) -> PurePosixPath:
        return _YEAR / "JPEGImages" / f"{photo.id}.jpg"

    def write(self, dataset: Dataset, folder: Path, monitor: Monitor) -> None:
        for photo in monitor.track(dataset.photos, "Writing annotations", len(dataset.photos)):
            write_lines(folder / _YEAR / "Annotations" / f"{photo.id}.xml", [_xml(photo)])
        lists = folder / _YEAR / "ImageSets" / "Main"
        for name, sides in {**{split: {split} for split in dataset.splits}, "trainval": {"train", "val"}}.items():
            marks = {photo.id: _marks(photo) for photo in dataset.photos if photo.split in sides}
            write_lines(lists / f"{name}.txt", marks)
            for tag in dataset.tags:
                monitor.check()
                lines = (f"{id_} {mark.get(tag, -1):2d}" for id_, mark in marks.items())
                write_lines(lists / f"{tag_file_name(tag)}_{name}.txt", lines)


def _marks(photo: ExportedPhoto) -> dict[str, int]:
    """1 for each tag of the photo, or 0 if all its objects are difficult."""
    return {box.tag: 0 for box in photo.boxes} | {box.tag: 1 for box in photo.boxes if not box.difficult}


def _xml(photo: ExportedPhoto) -> str:
    root = Element("annotation")
    _add(root, folder=_YEAR.name, filename=f"{photo.id}.jpg")
    _add(SubElement(root, "size"), width=photo.width, height=photo.height, depth=3)
    _add(root, segmented=0)
    for box in photo.boxes:
        xmin, xmax = _whole_pixels(box.rect[0], box.rect[2], photo.width)
        ymin, ymax = _whole_pixels(box.rect[1], box.rect[3], photo.height)
        truncated = min(xmin, ymin) == 1 or xmax == photo.width or ymax == photo.height
        item = SubElement(root, "object")
        _add(item, name=box.tag, pose="Unspecified", truncated=int(truncated), difficult=int(box.difficult))
        if box.crowd:
            _add(item, iscrowd=1)
        _add(SubElement(item, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
    indent(root)
    # With character references it needs no declaration, and reads the same whatever encoding a trainer assumes.
    return tostring(root, encoding="us-ascii").decode()


def _add(parent: Element, **children: object) -> None:
    for name, value in children.items():
        SubElement(parent, name).text = _NOT_IN_XML.sub("\ufffd", str(value))


def _whole_pixels(start: float, end: float, size: int) -> tuple[int, int]:
    first, last = round(start) + 1, round(end)
    if last <= first:
        first = min(max(round((start + end) / 2), 1), size - 1)
        last = first + 1
    return first, last


def holds_voc(files: AnnotationFiles) -> bool:
    return any(map(_is_annotation, files.ending(".xml")[:50])) or any(tag for _, tag, _ in _lists(files))


def _is_annotation(file: Path) -> bool:
    return re.search(rb"<annotation[\s>/]", ends_of(file, 4096), re.IGNORECASE) is not None


def read_voc(files: AnnotationFiles) -> Annotations:
    notes: list[str] = []
    candidates = (
        xml for xml in files.ending(".xml") if xml.parent.name.lower() == "annotations" or _is_annotation(xml)
    )
    described = files.read_each(candidates, lambda xml: _read_photo(xml, files), notes)
    sides = files.sides({xml.parent for xml in described})

    # A photo is known to the lists by the folder that holds ImageSets, and by its id.
    listed_side: dict[tuple[Path, str], str] = {}
    listed_tags: dict[tuple[Path, str], dict[str, None]] = defaultdict(dict)
    for file, tag, split in _lists(files):
        read = partial(_read_tag_list if tag else _read_id_list, decoder=files.decoder)
        for id_, present in files.read_each([file], read, notes).get(file, ()):
            entry = file.parents[2], id_
            if split != "trainval":
                listed_side.setdefault(entry, split)
            if tag and present:
                listed_tags[entry][tag] = None

    photos = []
    for xml, photo in described.items():
        entry = xml.parent.parent, xml.stem
        if (tags := listed_tags.pop(entry, None)) and not photo.tags:
            photo = replace(photo, tags=tuple(tags), boxed=False)
        photos.append(replace(photo, split=listed_side.get(entry, sides[xml.parent])))
    for (base, id_), tags in listed_tags.items():
        name = files.name_of(base / "JPEGImages" / id_)
        photos.append(AnnotatedPhoto((name,), tuple(tags), boxed=False, split=listed_side.get((base, id_))))
    return Annotations("VOC", tuple(photos), notes=tuple(notes))


def _lists(files: AnnotationFiles) -> Iterator[tuple[Path, str | None, str]]:
    """Each list in ImageSets/Main, with its tag and its split."""
    beside = files.root.parent.glob("ImageSets/Main/*.txt") if files.path.name.lower() == "annotations" else ()
    for file in (*files.ending(".txt"), *sorted(beside)):
        in_place = [part.lower() for part in file.parts[-3:-1]] == ["imagesets", "main"]
        if in_place and (name := _LIST_NAME.fullmatch(file.stem)):
            yield file, unquote(name["tag"] or "").strip() or None, name["split"].lower()


def _read_id_list(file: Path, decoder: Decoder) -> list[tuple[str, bool]]:
    return [(line.strip(), True) for line in decoder.read(file, MAX_FILE_BYTES).splitlines() if line.strip()]


def _read_tag_list(file: Path, decoder: Decoder) -> list[tuple[str, bool]]:
    rows = [re.fullmatch(r"(.*\S)\s+([+-]?1|0)", line) for line, _ in _read_id_list(file, decoder)]
    if not all(rows):
        raise Malformed("each line should be an id and then 1, 0 or -1")
    return [(row[1], row[2] != "-1") for row in rows if row]


def _read_photo(xml: Path, files: AnnotationFiles) -> AnnotatedPhoto:
    data = read_bytes(xml, MAX_FILE_BYTES)
    declared = _CODE_PAGE.match(data)
    text = files.decoder.decode(data, xml, declared[1].decode() if declared else None)
    try:
        root = fromstring(text.strip())
    except DefusedXmlException as error:
        raise Malformed("it declares XML entities, which are not expanded") from error
    except (ParseError, ValueError) as error:
        raise Malformed(f"it is not well-formed XML ({error})") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise Malformed(f"it holds <{root.tag[:40]}>, and VOC has <annotation>")
    boxes = tuple(map(_read_box, root.iter("object")))
    size = size_or_none(root.findtext("size/width"), root.findtext("size/height"))

    # <filename> is often stale, since renaming a photo and its XML does not change it, so the XML's own name leads.
    pictures = xml.parent.with_name("JPEGImages") if xml.parent.name.lower() == "annotations" else xml.parent
    stated = PurePosixPath(root.findtext("filename", "").strip().replace("\\", "/"))
    names = [files.name_of(pictures / (stated.name if stated.stem == xml.stem else xml.stem))]
    if stated.stem not in ("", xml.stem):
        names.append(str(stated))
    return AnnotatedPhoto(tuple(names), tags_of(boxes), stated_boxes=boxes, stated_size=size)


def _read_box(item: Element) -> Box:
    tag = tag_named(item.findtext("name"))
    xmin, ymin, xmax, ymax = (number(item.findtext(f"bndbox/{name}"), f"{name} of {tag!r}") for name in _CORNERS)
    if max(xmax, ymax) <= 1:
        raise Malformed(f"the corners of {tag!r} are fractions, and VOC's are pixels")
    rect = min(xmin, xmax) - 1, min(ymin, ymax) - 1, max(xmin, xmax), max(ymin, ymax)
    return given_box(tag, rect, flag(item.findtext("difficult")), flag(item.findtext("iscrowd")))
