"""Previews an import. It reads the collection, and touches no project."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted, readable, some_of
from wsolstudio.workflows import tag_sources
from wsolstudio.workflows.gathering import gather_photos, plan_tags
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan, TagSource
from wsolstudio.workflows.survey import KnownFiles, Survey, survey_files
from wsolstudio.workflows.tag_choice import best_source, offered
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
        if given and not given.exists():
            raise StudioError(f"There is no file or folder {given} that can be read.")
    return _plan(survey_files(source, options, monitor, known or KnownFiles()), options, monitor)


def replan(plan: ImportPlan, options: ImportOptions, monitor: Monitor | None = None) -> ImportPlan:
    """The plan under other options. The photos are read again only for another frame step or encoding."""
    if (options.frame_step, options.encoding) != (plan.survey.frame_step, plan.survey.decoder.encoding):
        return scan(plan.source, options, monitor, plan.survey.known.without_clips())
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
    boxes = tag_sources.from_annotations(survey, options.boxes, monitor, with_boxes=True) if options.boxes else None
    offers, given, unusable = offered(survey, options, monitor)
    if options.tag_source and options.tag_source not in offers:
        raise StudioError(f"No {options.tag_source} with tags for these photos can be found. Give the file to read.")
    usual = TagSource.FOLDERS if options.level > 1 else best_source(survey, offers)
    tagging = offers[options.tag_source or given or usual]
    refusal = ""
    if tagging.refusal and options.tag_source:
        raise tagging.refusal
    if tagging.refusal:  # The user did not ask for it, so there must be a preview in which to choose another.
        refusal = f"{tagging.refusal} Or take the tags from another source, or from none (--tags-from)."
        tagging = replace(offers[TagSource.NONE], notes=[refusal])
    monitor.check()
    photos = gather_photos(survey, tagging, boxes)
    tags = plan_tags(survey, photos, tagging, (*(boxes.classes if boxes else ()), *tagging.classes), options.roles)
    notes = [*tagging.notes, *(boxes.notes if boxes else ()), *_notes(survey, tagging, offers, unusable)]
    if guessed := tuple(tag.name for tag in tags if survey.decoder.has_guessed(tag.name)):
        notes.append(
            f"These tags are not in Unicode, and are read as Windows-1252: {some_of(guessed)}. "
            "If they are misspelt, import again and name their encoding (--encoding)."
        )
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
        notes=tuple(dict.fromkeys(notes)),
        guessed_tags=guessed,
        refusal=refusal,
        survey=survey,
    )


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


def _notes(survey: Survey, tagging: Tagging, offers: dict[TagSource, Tagging], unusable: list[str]) -> Iterator[str]:
    if live := survey.listing.live_photo_clips:
        yield f"Live Photos come in as stills, without their clips: {some_of(live, 3)}."
    if copies := len(survey.sightings) - len({sighting.picture.key for sighting in survey.sightings}):
        yield f"Files with the same content are one photo, with all their tags: {counted(copies, 'copy', 'copies')}."
    if tagging.source not in (TagSource.TABLE, TagSource.ANNOTATIONS):
        yield from unusable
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
