"""Which sources of tags a collection has, and which of them is the likeliest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted
from wsolstudio.formats.annotations import annotation_format
from wsolstudio.formats.table_rows import UnclearTable
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.workflows import tag_sources
from wsolstudio.workflows.import_plan import ImportOptions, TagSource
from wsolstudio.workflows.survey import Survey
from wsolstudio.workflows.tag_sources import Tagging


def offered(
    survey: Survey, options: ImportOptions, monitor: Monitor
) -> tuple[dict[TagSource, Tagging], TagSource | None, list[str]]:
    """What each source would give, which of them the user gave as a file, and why other files give nothing."""
    offers = {}
    unusable: list[str] = []
    root, given = survey.listing.root, None
    if options.tags:
        if annotation_format(options.tags) or options.tags.is_dir() or options.tags.suffix.lower() == ".json":
            tagging = tag_sources.from_annotations(survey, options.tags, monitor)
        else:
            tagging = tag_sources.from_table(survey, options.tags, options.split_on_spaces)
        offers[given := tagging.source] = tagging
    if TagSource.TABLE not in offers:
        read = partial(tag_sources.from_table, survey, split_on_spaces=options.split_on_spaces)
        # The labels in a competition's sample submission are made up.
        paths = [path for path in survey.listing.tables if "submission" not in path.name.lower()]
        if tables := list(_found(TagSource.TABLE, paths[:8], read, unusable)):
            offers[TagSource.TABLE] = _largest(tables)
    if TagSource.ANNOTATIONS not in offers and survey.listing.source == root and annotation_format(root):
        read = partial(tag_sources.from_annotations, survey, monitor=monitor)
        for tagging in _found(TagSource.ANNOTATIONS, [root], read, unusable):
            offers[TagSource.ANNOTATIONS] = tagging
    offers[TagSource.KEYWORDS] = tag_sources.from_keywords(survey)
    offers[TagSource.FOLDERS] = tag_sources.from_folders(survey, options.level)
    offers[TagSource.NONE] = Tagging(TagSource.NONE, "no tags")
    return offers, given, unusable


def _found(
    source: TagSource, paths: Iterable[Path], read: Callable[[Path], Tagging], unusable: list[str]
) -> Iterator[Tagging]:
    """What merely lies in the folder may have another purpose, so it is no fault if it holds no tags."""
    for path in paths:
        try:
            yield read(path)
        except (UnknownEncoding, UnclearTable) as error:
            yield Tagging(source, path.name, refusal=error)
        except StudioError as error:
            unusable.append(f"No tags are taken from {path.name}. {error}")


def _largest(tables: Iterable[Tagging]) -> Tagging:
    """With a note on each of the others."""
    largest, *others = sorted(tables, key=lambda table: -table.tagged_count)
    for other in others:
        if other.refusal:
            largest.notes.append(f"No tags are taken from {other.origin}. {other.refusal}")
        elif count := sum(bool(tags) and not largest.tags.get(name) for name, tags in other.tags.items()):
            more = counted(count, "more file")
            largest.notes.append(f"Tags for {more} are in {other.origin}. To add them, import again and choose it.")
    return largest


def best_source(survey: Survey, offers: dict[TagSource, Tagging]) -> TagSource:
    # A clip seldom has keywords and never annotations, so one without them has no say.
    voters = sum(each.picture.frame is None or bool(each.keywords) for each in survey.sightings)
    voters = voters or len(survey.sightings)
    # What cannot be read may tag them all.
    counts = Counter({source: offer.tagged_count or voters * bool(offer.refusal) for source, offer in offers.items()})
    for source in (TagSource.ANNOTATIONS, TagSource.TABLE, TagSource.KEYWORDS):
        if 2 * counts[source] > voters and (source is not TagSource.TABLE or offers[source].headed):
            return source
    fallbacks = (TagSource.FOLDERS, TagSource.TABLE, TagSource.ANNOTATIONS, TagSource.KEYWORDS)
    if len({tags[0] for tags in offers[TagSource.FOLDERS].tags.values() if tags}) < 2:  # One folder sorts nothing.
        fallbacks = (TagSource.TABLE, TagSource.ANNOTATIONS, TagSource.FOLDERS, TagSource.KEYWORDS)
    return next((source for source in fallbacks if counts[source]), TagSource.NONE)
