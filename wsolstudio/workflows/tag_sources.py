"""What each source of tags says about the files of a survey."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import tag_key
from wsolstudio.core.wording import counted, some_of
from wsolstudio.formats.annotated import AnnotatedPhoto
from wsolstudio.formats.annotations import read_annotations
from wsolstudio.formats.folders import folder_tag
from wsolstudio.formats.tables import read_table
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.workflows.import_plan import TagSource
from wsolstudio.workflows.survey import Sighting, Survey


@dataclass
class Tagging:
    """Each mapping is by the first name of a sighting."""

    source: TagSource
    origin: str
    """Words that can follow "from"."""
    tags: dict[str, list[str]] = field(default_factory=dict)
    """A photo that the source does not mention has no entry."""
    splits: dict[str, str] = field(default_factory=dict)
    boxes: dict[str, list[Box]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    boxed_keys: frozenset[str] = frozenset()
    """Of the tags that annotations have a box for, which are objects whatever their names."""
    notes: list[str] = field(default_factory=list)
    path: Path | None = None
    """Of a table or annotations."""
    headed: bool = False
    """As `Table.headed`."""
    refusal: StudioError | None = None
    """Why it cannot be used as it is. That stops the import only if this source is the one to use."""

    @property
    def tagged_count(self) -> int:
        return sum(map(bool, self.tags.values()))


def from_keywords(survey: Survey) -> Tagging:
    # A sidecar that cannot be read is no reason to take a photo's tags away.
    tags = {each.names[0]: list(each.keywords) for each in survey.sightings if each.keywords or each.all_keywords_read}
    tagging = Tagging(TagSource.KEYWORDS, "the photos' keywords", tags)
    for each in survey.sightings:
        if each.refusal:
            tags[each.names[0]] = ["?"]  # It counts as having keywords when the source is chosen.
            tagging.refusal = tagging.refusal or UnknownEncoding(f"{each.names[0]}: {each.refusal}")
    return tagging


def from_folders(survey: Survey, level: int) -> Tagging:
    if level < 1:
        raise StudioError("The folder level must be 1 or more.")
    tags = {each.names[0]: list(survey.placings[each.folder].levels[level - 1 : level]) for each in survey.sightings}
    tagging = Tagging(TagSource.FOLDERS, "folder names" + (f" at level {level}" if level > 1 else ""), tags)
    if level > 1 and not tagging.tagged_count:
        tagging.notes.append(f"No photo lies {level} folders deep. Choose a lower level.")
    try:
        decoded = {folder: folder_tag(folder, survey.decoder) for folder in set().union(*tags.values())}
        tagging.tags = {name: [decoded[folder] for folder in folders] for name, folders in tags.items()}
    except UnknownEncoding as error:
        tagging.refusal = error
    return tagging


def from_table(survey: Survey, path: Path, split_on_spaces: bool) -> Tagging:
    table = read_table(path, survey.index, survey.decoder, split_on_spaces)
    tagging = Tagging(TagSource.TABLE, f"the table {path.name}", notes=table.notes, path=path, headed=table.headed)
    matches = _match(survey, [(entry.name,) for entry in table.entries], path, tagging.notes)
    for entry, sighting in zip(table.entries, matches, strict=True):
        if sighting:
            _record(tagging, sighting, entry.tags, entry.split)
    return tagging


def from_annotations(survey: Survey, path: Path, monitor: Monitor, with_boxes: bool = False) -> Tagging:
    annotations = read_annotations(path, survey.decoder)
    origin = f"the {annotations.format} annotations in {path.name}"
    tagging = Tagging(
        TagSource.ANNOTATIONS, origin, classes=annotations.classes, notes=list(annotations.notes), path=path
    )
    boxed = {box.tag for photo in annotations.photos for box in photo.stated_boxes}
    tagging.boxed_keys = frozenset(map(tag_key, boxed))
    matches = _match(survey, [photo.names for photo in annotations.photos], path, tagging.notes)
    misfits = []
    pairs = zip(annotations.photos, matches, strict=True)
    for photo, sighting in monitor.track(pairs, "Reading boxes", len(matches)) if with_boxes else pairs:
        if sighting and sighting.picture.frame is None:
            _record(tagging, sighting, photo.tags, photo.split)
            if with_boxes and photo.boxed:
                misfits += _record_boxes(tagging, sighting, photo)
    if misfits:
        tagging.notes.append(f"The boxes of {counted(len(misfits), 'photo')} are left out. {' '.join(misfits[:3])}")
    if with_boxes and not tagging.boxes:
        reasons = tagging.notes[-3:] or ["To read only its tags, give it as --tags."]
        raise StudioError(" ".join([f"{path} has no boxes for these photos.", *reasons]))
    return tagging


def _record(tagging: Tagging, sighting: Sighting, tags: Iterable[str], split: str | None) -> None:
    tagging.tags.setdefault(sighting.names[0], []).extend(tags)
    if split:
        tagging.splits[sighting.names[0]] = split


def _record_boxes(tagging: Tagging, sighting: Sighting, photo: AnnotatedPhoto) -> list[str]:
    """Returns why they do not fit, if they do not."""
    try:
        boxes = photo.masked_boxes_on(sighting.picture)
    except StudioError as error:
        return [str(error)]
    tagging.boxes.setdefault(sighting.names[0], []).extend(boxes)
    return []


def _match(survey: Survey, written: Sequence[tuple[str, ...]], path: Path, notes: list[str]) -> list[Sighting | None]:
    """For each list of names for one photo, most exact first, the photo that it means."""
    sightings = {name: sighting for sighting in survey.sightings for name in sighting.names}
    chosen = [survey.index.first_known(names) for names in written]
    matches: dict[str, Sighting | None] = {}
    left_out: dict[bool, list[str]] = defaultdict(list)
    for name, files in survey.index.resolve(chosen).items():
        keys = {sightings[file].picture.key if file in sightings else file for file in files[:50]}
        matches[name] = sightings.get(files[0]) if len(keys) == 1 else None
        if len(keys) != 1:
            left_out[bool(files)].append(name)
    if unknown := left_out[False]:
        notes.append(f"{path.name} names {counted(len(unknown), 'photo')} not in the folder: {some_of(unknown)}.")
    if ambiguous := left_out[True]:
        notes.append(
            f"{path.name} has {counted(len(ambiguous), 'name')} that several photos share, so their tags are left out: "
            f"{some_of(ambiguous)}. Write them with their folder and extension."
        )
    if not any(matches.values()):
        raise StudioError(" ".join([f"{path} names none of the photos in {survey.listing.root}.", *notes[-2:]]))
    return [matches[name] for name in chosen]
