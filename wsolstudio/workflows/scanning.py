"""Previews an import. It reads the collection, and touches no project."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted, some_of
from wsolstudio.formats.annotations import annotation_format
from wsolstudio.formats.table_checks import UnclearTable
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.store.rows import readable
from wsolstudio.workflows import tag_sources
from wsolstudio.workflows.gathering import gather_photos, plan_tags
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan, TagSource
from wsolstudio.workflows.survey import KnownFiles, Survey, survey_files
from wsolstudio.workflows.tag_sources import Tagging

LIGHTROOM_HINT = (
    "Lightroom keeps keywords in its catalogue until it is told to write them to the files. To use them, select the "
    "photos in Lightroom, choose Metadata > Save Metadata to Files, and import again."
)


def scan(
    source: Path, options: ImportOptions | None = None, monitor: Monitor | None = None, known: KnownFiles | None = None
) -> ImportPlan:
    """Raises StudioError if there is no photo, or if a table or annotations that were given cannot be used."""
    options, monitor = options or ImportOptions(), monitor or Monitor()
    for given in (options.tags, options.boxes):  # Before the long part.
        if given and not os.path.exists(given):  # noqa: PTH110 (never raises)
            raise StudioError(f"There is no file or folder {given} that can be read.")
    return _plan(survey_files(source, options, monitor, known or KnownFiles()), options, monitor)


def replan(plan: ImportPlan, options: ImportOptions, monitor: Monitor | None = None) -> ImportPlan:
    """The plan under other options. The photos are read again only for another frame step or encoding."""
    if (options.frame_step, options.encoding) != (plan.survey.frame_step, plan.survey.encoding):
        return scan(plan.source, options, monitor)
    return _plan(plan.survey, options, monitor or Monitor())


def find_pictures(source: Path, monitor: Monitor) -> list[Picture]:
    """Every photo and sampled frame, each content once. Files that are skipped are noted."""
    survey = survey_files(source, ImportOptions(), monitor, KnownFiles())
    for skipped in survey.skipped:
        monitor.note(str(skipped))
    pictures: dict[str, Picture] = {}
    for sighting in survey.sightings:
        for record in sighting.records:
            pictures.setdefault(record.picture.key, record.picture)
    return list(pictures.values())


def _plan(survey: Survey, options: ImportOptions, monitor: Monitor) -> ImportPlan:
    monitor.report("Reading tags")
    boxes = tag_sources.from_annotations(survey, options.boxes, with_boxes=True) if options.boxes else None
    offers, given = _offers(survey, options)
    if options.tag_source and options.tag_source not in offers:
        raise StudioError(f"No {options.tag_source} with tags for these photos can be found. Give the file to read.")
    tagging = offers[options.tag_source or given or _best_source(survey, offers)]
    refusal = ""
    if tagging.refusal and options.tag_source:
        raise tagging.refusal
    if tagging.refusal:  # The user did not ask for it, so there must be a preview in which to choose another.
        refusal = f"{tagging.refusal} Or take the tags from another source, or from none (--tags-from)."
        tagging = replace(offers[TagSource.NONE], notes=[refusal])
    monitor.check()
    photos = gather_photos(survey, tagging, boxes)
    tags = plan_tags(survey, photos, tagging, (*(boxes.classes if boxes else ()), *tagging.classes), options.roles)
    return ImportPlan(
        source=survey.listing.source,
        options=options,
        tag_source=tagging.source,
        tags_path=tagging.path,
        description=_describe(tagging, boxes),
        available={
            source: f"{offer.origin}: {counted(offer.tagged_count, 'file')} tagged" if offer.tags else offer.origin
            for source, offer in offers.items()
            if offer.tagged_count or offer is tagging or source is TagSource.NONE
        },
        folder_levels=_folder_levels(survey),
        photos=photos,
        tags=tags,
        skipped=tuple(sorted(survey.skipped, key=lambda skipped: skipped.name)),
        notes=tuple(dict.fromkeys([*tagging.notes, *(boxes.notes if boxes else ()), *_notes(survey, tagging, offers)])),
        refusal=refusal,
        survey=survey,
    )


def _offers(survey: Survey, options: ImportOptions) -> tuple[dict[TagSource, Tagging], TagSource | None]:
    """What each source would give, and which of them the user gave as a file."""
    offers = {}
    root, given = survey.listing.root, None
    if options.tags:
        if annotation_format(options.tags) or options.tags.is_dir() or options.tags.suffix.lower() == ".json":
            tagging = tag_sources.from_annotations(survey, options.tags)
        else:
            tagging = tag_sources.from_table(survey, options.tags, options.split_on_spaces)
        offers[given := tagging.source] = tagging
    if TagSource.TABLE not in offers:
        read = partial(tag_sources.from_table, survey, split_on_spaces=options.split_on_spaces)
        if tables := list(_found(TagSource.TABLE, survey.listing.tables[:8], read)):
            offers[TagSource.TABLE] = max(tables, key=lambda table: table.tagged_count)
    if TagSource.ANNOTATIONS not in offers and survey.listing.source == root and annotation_format(root):
        for tagging in _found(TagSource.ANNOTATIONS, [root], partial(tag_sources.from_annotations, survey)):
            offers[TagSource.ANNOTATIONS] = tagging
    offers[TagSource.KEYWORDS] = tag_sources.from_keywords(survey)
    offers[TagSource.FOLDERS] = tag_sources.from_folders(survey, options.folder_level)
    offers[TagSource.NONE] = Tagging(TagSource.NONE, "no tags")
    return offers, given


def _found(source: TagSource, paths: Iterable[Path], read: Callable[[Path], Tagging]) -> Iterator[Tagging]:
    """What merely lies in the folder may have another purpose, so it is no fault if it holds no tags."""
    for path in paths:
        try:
            yield read(path)
        except (UnknownEncoding, UnclearTable) as error:
            yield Tagging(source, path.name, refusal=error)
        except StudioError:
            continue


def _best_source(survey: Survey, offers: dict[TagSource, Tagging]) -> TagSource:
    stills = sum(sighting.picture.frame is None for sighting in survey.sightings) or len(survey.sightings)
    # What cannot be read may tag them all.
    counts = Counter({source: offer.tagged_count or stills * bool(offer.refusal) for source, offer in offers.items()})
    for source in (TagSource.ANNOTATIONS, TagSource.KEYWORDS):
        if 2 * counts[source] > stills:
            return source
    fallbacks = (TagSource.FOLDERS, TagSource.TABLE, TagSource.ANNOTATIONS, TagSource.KEYWORDS)
    if len({tags[0] for tags in offers[TagSource.FOLDERS].tags.values() if tags}) < 2:  # One folder sorts nothing.
        fallbacks = (TagSource.TABLE, TagSource.ANNOTATIONS, TagSource.FOLDERS, TagSource.KEYWORDS)
    return next((source for source in fallbacks if counts[source]), TagSource.NONE)


def _describe(tagging: Tagging, boxes: Tagging | None) -> str:
    if boxes and (tagging.source is TagSource.NONE or tagging.origin == boxes.origin):
        return f"Tags and boxes come from {boxes.origin}."
    if tagging.source is TagSource.NONE:
        return "No tags are read."
    return f"Tags come from {tagging.origin}" + (f", and boxes from {boxes.origin}." if boxes else ".")


def _folder_levels(survey: Survey) -> tuple[tuple[str, ...], ...]:
    paths = [tuple(map(readable, placing.levels)) for placing in survey.placings.values()]
    depths = range(max(map(len, paths)))
    return tuple(tuple(sorted({path[depth] for path in paths if depth < len(path)})[:8]) for depth in depths)


def _notes(survey: Survey, tagging: Tagging, offers: dict[TagSource, Tagging]) -> Iterator[str]:
    if live := survey.listing.live_photo_clips:
        yield f"Live Photos come in as stills, without their clips: {some_of(live, 3)}."
    if copies := len(survey.sightings) - len({sighting.picture.key for sighting in survey.sightings}):
        yield f"Files with the same content are one photo, with all their tags: {counted(copies, 'copy', 'copies')}."
    if tagging.source not in (TagSource.TABLE, TagSource.ANNOTATIONS):
        for unread in survey.unread_keywords[:20]:
            yield f"The keywords of {unread.name} are left out: {unread.reason}."
        if len(survey.unread_keywords) > 20:
            yield f"So are those of {some_of([unread.name for unread in survey.unread_keywords[20:]])}."
        few_keywords = 2 * offers[TagSource.KEYWORDS].tagged_count <= len(survey.sightings)
        if few_keywords and (survey.listing.catalogues or any(survey.listing.root.parent.glob("Lightroom/*.lrcat"))):
            yield LIGHTROOM_HINT
        for other in offers.values():
            if other is not tagging and other.source is not TagSource.FOLDERS and other.tagged_count:
                yield f"Tags for {counted(other.tagged_count, 'file')} could come from {other.origin} instead."
