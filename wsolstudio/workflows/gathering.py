"""Joins what the files and the sources of tags say into photos and tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wsolstudio.core.collection import FoundPhoto
from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import LONGEST_TAG, Role, tag_key, tidy_tag
from wsolstudio.formats.roles import role_by_name
from wsolstudio.formats.text import INVISIBLE
from wsolstudio.workflows.import_plan import PlannedTag, TagSource
from wsolstudio.workflows.survey import Sighting, Survey
from wsolstudio.workflows.tag_sources import Tagging

MAX_TAGS = 50_000


def gather_photos(survey: Survey, tagging: Tagging, given: Tagging | None) -> tuple[FoundPhoto, ...]:
    """Files with the same content become one photo with all their tags. `given` holds a person's boxes."""
    given = given or Tagging(TagSource.NONE, "")
    spelling = _spellings(tag for source in (tagging, given) for tags in source.tags.values() for tag in tags)
    alike: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in survey.sightings:
        alike[sighting.picture.key].append(sighting)

    photos = []
    for sightings in alike.values():
        names = [sighting.names[0] for sighting in sightings]
        tags = {spelling[tag] for name in names for tag in tagging.tags.get(name, ())} - {""}
        if len(sightings) > 1 and any(not role_by_name(tag) for tag in tags):
            # A copy in `unsorted` or `background` does not take back what the photo is known to hold.
            tags = {tag for tag in tags if (role_by_name(tag) or [None])[0] is not Role.EMPTY}
        given_tags = {spelling[tag] for name in names for tag in given.tags.get(name, ())} - {""}
        boxes = None
        if any(name in given.boxes for name in names):
            stated = (box for name in names for box in given.boxes.get(name, ()))
            boxes = tuple(dict.fromkeys(replace(box, tag=spelling.get(box.tag, box.tag)) for box in stated))
        if boxes == () and any(not role_by_name(tag) for tag in tags):
            boxes = None  # It is tagged, so it is not empty: the annotations have only not got to it.
        splits = {
            tagging.splits.get(name) or given.splits.get(name) or survey.placings[sighting.folder].split
            for name, sighting in zip(names, sightings, strict=True)
        }
        # A photo that is on both sides must not be trained on.
        split = next((split for split in ("test", "val", "train") if split in splits), None)
        listed = any(name in tagging.tags for name in names)
        all_tags = tuple(sorted(tags | given_tags))
        photos += [
            FoundPhoto(record.picture, names[0], all_tags, listed, split, boxes) for record in sightings[0].records
        ]
    return tuple(photos)


def plan_tags(
    survey: Survey, photos: Sequence[FoundPhoto], tagging: Tagging, classes: Sequence[str], chosen: Mapping[str, Role]
) -> tuple[PlannedTag, ...]:
    counts = Counter(tag for photo in photos for tag in photo.tags)
    boxed = {box.tag for photo in photos for box in photo.boxes or ()}
    roles = {tag_key(name): role for name, role in chosen.items()}
    marks = {}
    if tagging.source is TagSource.KEYWORDS:
        marks = {tag_key(tag): mark for each in survey.sightings for tag, mark in each.keywords.items() if mark}

    def plan(name: str) -> PlannedTag:
        key = tag_key(name)
        if key in roles:
            return PlannedTag(name, counts[name], roles[key])
        if name in boxed or not counts[name] or key in tagging.boxed_keys:
            return PlannedTag(name, counts[name])
        if key in marks:
            return PlannedTag(name, counts[name], Role.IGNORED, f"the keywords mark it as {marks[key]}")
        return PlannedTag(name, counts[name], *(role_by_name(name) or (Role.OBJECT, "")))

    names = {tag_key(name): name for name in (*_spellings(classes).values(), *sorted(counts, key=tag_key))}
    return tuple(plan(name) for name in names.values() if name)


def _spellings(uses: Iterable[str]) -> dict[str, str]:
    """Each tag as written, to the commonest way to write it; of equals, lower case."""
    counts = Counter(uses)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    keys = {}
    for written, count in counts.items():
        if len(written) > LONGEST_TAG:
            raise StudioError(f"The tag {written[:40]!r}... is longer than the limit of {LONGEST_TAG} characters.")
        # Line breaks, tabs and no-break spaces come with pasted text, and control characters cannot go into XML.
        shown = tidy_tag("".join(" " if _is_blank(letter) else letter for letter in written if letter not in INVISIBLE))
        keys[written] = tag_key(shown)
        forms[keys[written]][shown] += count
        if len(forms) > MAX_TAGS:
            raise StudioError(f"There are more than {MAX_TAGS:,} different tags, which is the limit.")
    best = {key: max(shown, key=lambda form: (shown[form], form)) for key, shown in forms.items()}
    return {written: best[key] for written, key in keys.items()}


def _is_blank(letter: str) -> bool:
    return letter < " " or letter in "\x7f\N{NO-BREAK SPACE}\ufffe\uffff" or "\ud800" <= letter <= "\udfff"
