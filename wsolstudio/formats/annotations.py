"""The one entry to annotations: recognises VOC, COCO or YOLO at a path, and reads it."""

import posixpath
from dataclasses import replace
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.formats.annotated import AnnotatedPhoto, Annotations
from wsolstudio.formats.annotation_files import AnnotationFiles
from wsolstudio.formats.coco import holds_coco, read_coco
from wsolstudio.formats.manifest import Origin, is_export, origins
from wsolstudio.formats.text import Decoder
from wsolstudio.formats.voc import holds_voc, read_voc
from wsolstudio.formats.yolo import holds_yolo, read_yolo

_FORMATS = {"VOC": (holds_voc, read_voc), "COCO": (holds_coco, read_coco), "YOLO": (holds_yolo, read_yolo)}
"""A folder that holds several is read as the first."""


def annotation_format(path: Path) -> str | None:
    """Which of "VOC", "COCO" and "YOLO" the file or folder holds, if any. It parses nothing, and raises nothing."""
    try:
        return _format_of(AnnotationFiles(path, Decoder())) if path.exists() else None
    except OSError:
        return None


def read_annotations(path: Path, decoder: Decoder | None = None) -> Annotations:
    """Raises StudioError if there are none at the path, or if none of them can be read."""
    try:
        path.stat()
        files = AnnotationFiles(path, decoder or Decoder())
        if (name := _format_of(files)) is None:
            raise StudioError(
                f"There are no annotations in {path}. Give a COCO JSON file, or the folder of a VOC or YOLO data set."
            )
        annotations = _FORMATS[name][1](files)
        export = next(filter(is_export, (files.root, *files.root.parents[:3])), None)
        known = origins(export) if export else {}
    except OSError as error:
        raise StudioError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if not annotations.photos:
        raise StudioError(" ".join([f"The {name} annotations in {path} describe no photo.", *annotations.notes[:3]]))
    return replace(annotations, photos=tuple(_traced(photo, known, name == "YOLO") for photo in annotations.photos))


def _format_of(files: AnnotationFiles) -> str | None:
    return next((name for name, (holds, _) in _FORMATS.items() if holds(files)), None)


def _traced(photo: AnnotatedPhoto, known: dict[str, Origin], restore_flags: bool) -> AnnotatedPhoto:
    """An export's manifest has the photo's name in its collection, and the flags that YOLO has no place for."""
    origin = known.get(posixpath.basename(photo.names[0]).removesuffix(".jpg"))
    if origin is None:
        return photo
    boxes = photo.stated_boxes
    if restore_flags and len(boxes) == len(origin.flags):
        flagged = zip(boxes, origin.flags, strict=True)
        boxes = tuple(replace(box, difficult=difficult, crowd=crowd) for box, (difficult, crowd) in flagged)
    return replace(photo, names=(origin.source, *photo.names) if origin.source else photo.names, stated_boxes=boxes)
