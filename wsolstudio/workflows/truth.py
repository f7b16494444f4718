"""Matches annotations that are known to be true to a project's photos and tags."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Photo
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import tag_key
from wsolstudio.core.wording import counted, some_of
from wsolstudio.formats.annotations import read_annotations
from wsolstudio.formats.names import NameIndex
from wsolstudio.formats.text import Decoder


@dataclass(frozen=True)
class Truth:
    """Of one photo."""

    boxes: tuple[Box, ...]
    areas: tuple[float | None, ...]
    """As `AnnotatedPhoto.areas_on`."""


def read_truth(
    photos: Sequence[Photo],
    truth: Path,
    monitor: Monitor,
    renamed: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> dict[int, Truth]:
    """By the id of each photo that the annotations cover, with tags spelled as in the project.

    `renamed` is as `Tags.imported_names`, so that the truth still fits tags that were renamed or merged.
    """
    monitor.report("Reading the known boxes")
    annotations = read_annotations(truth.expanduser(), Decoder(encoding))
    described = [entry for entry in annotations.photos if entry.boxed]
    if not described:
        raise StudioError(f"{truth} has tags, but no boxes.")
    stills = defaultdict(list)
    for photo in photos:
        if photo.picture.frame is None:
            stills[photo.name].append(photo)
    index = NameIndex(stills)
    names = [index.first_known(entry.names) for entry in described]
    matches = index.resolve(names)
    tags = {tag for photo in photos for tag in photo.tags}
    spelling = {**(renamed or {}), **{tag_key(tag): tag for tag in tags}}

    known, unmatched, notes = {}, [], list(annotations.notes)
    for name, entry in monitor.track(zip(names, described, strict=True), "Matching photos", len(names)):
        candidates = [photo for file in matches[name][:2] for photo in stills[file]]
        if len(candidates) != 1:
            unmatched.append(name)
            continue
        [photo] = candidates
        try:
            boxes = entry.boxes_on(photo.picture, keep_flat=True)  # Other scorers count them too.
        except StudioError as error:
            notes.append(str(error))
            continue
        boxes = tuple(replace(box, tag=spelling.setdefault(tag_key(box.tag), box.tag)) for box in boxes)
        known[photo.id] = Truth(boxes, entry.areas_on(photo.picture))
    if unmatched:
        notes.append(f"No photo, or several, match {counted(len(unmatched), 'name')} in it: {some_of(unmatched)}.")
    if not known:
        raise StudioError(" ".join([f"{truth} fits none of this project's photos.", *notes[-3:]]))
    for note in notes:
        monitor.note(note)
    return known
