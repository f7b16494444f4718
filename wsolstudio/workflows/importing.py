"""Puts a planned import into a project."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import FileRecord, Recorded, Source
from wsolstudio.core.tag import tag_key
from wsolstudio.core.wording import counted, some_of
from wsolstudio.formats.table_checks import UnclearTable
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan, PlannedTag, TagSource
from wsolstudio.workflows.scanning import replan, scan
from wsolstudio.workflows.survey import KnownFiles

if TYPE_CHECKING:
    from wsolstudio.store import Store


@dataclass(frozen=True)
class ImportReport:
    plan: ImportPlan
    """As it was carried out."""
    recorded: Recorded
    proposed: tuple[PlannedTag, ...]
    """New tags that were given another role than object."""
    boxed: int
    """Photos that took a person's boxes."""

    def lines(self) -> list[str]:
        """Sentences for the user. Skipped files and notes went to the monitor."""
        plan, recorded = self.plan, self.recorded
        known = f" ({recorded.added:,} new)" if recorded.known else ""
        lines = [f"Imported {counted(len(plan.photos), 'photo')}{known} with {counted(len(plan.tags), 'tag')}."]
        lines.append(plan.description)
        lines += [f"The tag {tag.name!r} has the role {tag.role}: {tag.reason}." for tag in self.proposed[:20]]
        if rest := self.proposed[20:]:
            lines.append(f"Other tags that are not objects: {some_of([tag.name for tag in rest])}.")
        unlisted = not all(photo.listed for photo in plan.photos)
        if untagged := sum(not photo.tags and photo.boxes is None for photo in plan.photos):
            kept = " Those that have tags already keep them." if recorded.known and unlisted else ""
            lines.append(f"This import has no tag for {counted(untagged, 'photo')}.{kept}")
        if plan.options.boxes:
            left = sum(photo.boxes is not None for photo in plan.photos) - self.boxed
            kept = f"; {left:,} more had them already, or were edited here and stay so" if left else ""
            lines.append(f"Took a person's boxes for {counted(self.boxed, 'photo')}{kept}.")
        if recorded.changed:
            files = f"{counted(len(recorded.changed), 'file')} changed, and came in without the old boxes"
            lines.append(f"The pixels of {files}: {some_of(recorded.changed)}.")
        if recorded.missing:
            files = counted(len(recorded.missing), "file")
            lines.append(f"Missing, with their tags and boxes kept: {files} ({some_of(recorded.missing)}).")
        if plan.skipped:
            lines.append(f"Skipped {counted(len(plan.skipped), 'file')}.")
        return lines


def import_photos(
    store: Store, source: Path, options: ImportOptions | None = None, monitor: Monitor | None = None
) -> ImportReport:
    return apply_plan(store, plan_import(store, source, options, monitor), monitor)


def plan_import(
    store: Store, source: Path, options: ImportOptions | None = None, monitor: Monitor | None = None
) -> ImportPlan:
    """Files that the project knows, and that are untouched since, are not decoded again."""
    options, root = options or ImportOptions(), Path(os.path.realpath(source.expanduser()))
    earlier = next((each for each in store.imports.sources() if each.root == root), None)
    if earlier is None:
        return as_before(store, scan(source, options, monitor), monitor)
    known = store.imports.known_files(root)
    options = _inherit(options, earlier, root)
    if options.frame_step != earlier.options.get("frame_step"):
        known = {name: records for name, records in known.items() if records[0].picture.frame is None}
    return scan(source, options, monitor, KnownFiles(known, earlier.options.get("read_ns", 0)))


def import_again(store: Store, monitor: Monitor | None = None) -> list[ImportReport]:
    """Reads each of the project's folders as it was last read. One that is not there is noted, and loses nothing."""
    monitor, reports = monitor or Monitor(), []
    for source in store.imports.sources():
        for name in source.options.get("files") or [""]:
            try:
                reports.append(import_photos(store, source.root / name, monitor=monitor))
            except StudioError as error:
                monitor.note(str(error))
    return reports


def as_before(store: Store, plan: ImportPlan, monitor: Monitor | None = None) -> ImportPlan:
    """The plan as `apply_plan` will carry it out: what its options leave open is as at the folder's last import."""
    return _following(plan, _earlier_source(store, plan), monitor or Monitor())


def apply_plan(store: Store, plan: ImportPlan, monitor: Monitor | None = None) -> ImportReport:
    """All of it or nothing."""
    monitor, root = monitor or Monitor(), plan.survey.listing.root
    earlier = _earlier_source(store, plan)
    plan = _following(plan, earlier, monitor)
    if plan.refusal:
        raise StudioError(plan.refusal)
    for note in (*map(str, plan.skipped), *plan.notes):
        monitor.note(note)

    monitor.report("Saving")
    old_tags = set(map(tag_key, store.tags.names()))
    roles = {tag.name: tag.role for tag in plan.tags}
    with store.history.step("Import"):
        keep = _unseen(store, plan)
        recorded = store.imports.record(
            root, _records(plan, store.photos.ids_by_key()), roles, _remembered(plan, earlier), keep
        )
        ids = store.photos.ids_by_key() if plan.options.boxes else {}
        given = {ids[photo.picture.key]: photo.boxes for photo in plan.photos if photo.boxes is not None}
        boxed = store.boxes.give(given) if given else 0
        tags = {tag_key(tag.name): tag for tag in store.tags.all()}
        for name, role in plan.options.roles.items():
            if (tag := tags.get(tag_key(name))) is None:
                monitor.note(f"There is no tag {name!r} to give the role {role}.")
            elif tag.role != role:
                store.tags.set_role(tag.name, role)
        monitor.check()
    proposed = tuple(tag for tag in plan.tags if tag.reason and tag_key(tag.name) in tags.keys() - old_tags)
    return ImportReport(plan, recorded, proposed, boxed)


def _following(plan: ImportPlan, earlier: Source | None, monitor: Monitor) -> ImportPlan:
    options = _inherit(plan.options, earlier, plan.survey.listing.root) if earlier else plan.options
    if options == plan.options:
        return plan
    try:
        return replan(plan, options, monitor)
    except (UnknownEncoding, UnclearTable):
        raise
    except StudioError as error:  # The files may have been renamed since the table was written.
        plan = replan(plan, replace(options, tags=None, tag_source=TagSource.NONE), monitor)
        return replace(plan, notes=(str(error), *plan.notes))


def _records(plan: ImportPlan, known_keys: Container[str]) -> Iterator[FileRecord]:
    """One for each file, so that a photo is still found when one of its copies is deleted."""
    photos = {photo.picture.key: photo for photo in plan.photos}
    for sighting in plan.survey.sightings:
        for record in sighting.records:
            photo = photos[record.picture.key]
            says_nothing = not photo.listed and photo.picture.key in known_keys
            yield replace(record, tags=None if says_nothing else photo.tags, split=photo.split)


def _unseen(store: Store, plan: ImportPlan) -> set[str]:
    """Known files that are not missing although the scan has not read them."""
    listing = plan.survey.listing
    if listing.source == listing.root and not plan.skipped:
        return set()
    known = store.imports.known_files(listing.root).keys() - {each.names[0] for each in plan.survey.sightings}
    if listing.source != listing.root:
        return known
    skipped = {each.name for each in plan.skipped}
    folders = tuple(name for name in skipped if name.endswith("/"))
    return {name for name in known if name in skipped or name.startswith(folders)}


def _earlier_source(store: Store, plan: ImportPlan) -> Source | None:
    """This folder as it was last imported, perhaps under another name."""
    sources = store.imports.sources()
    if same := next((source for source in sources if source.root == plan.survey.listing.root), None):
        return same
    keys = {photo.picture.key for photo in plan.photos}
    for source in sources:
        known = {
            record.picture.key for records in store.imports.known_files(source.root).values() for record in records
        }
        if 2 * len(known & keys) > len(known):
            return source
    return None


def _remembered(plan: ImportPlan, earlier: Source | None) -> dict[str, Any]:
    options, listing = plan.options, plan.survey.listing
    before = earlier.options if earlier else {}
    tags = plan.tags_path.resolve() if plan.tags_path else None
    whole_folder = listing.source == listing.root or (earlier and not before.get("files"))
    remembered = {
        "tag_source": options.tag_source,
        # A table inside the folder moves with it.
        "tags": tags and str(tags.relative_to(listing.root) if tags.is_relative_to(listing.root) else tags),
        "folder_level": options.folder_level,
        "split_on_spaces": options.split_on_spaces,
        "frame_step": options.frame_step,
        "encoding": options.encoding,
        "read_ns": plan.survey.read_ns if listing.source == listing.root else 0,
        "files": [] if whole_folder else sorted({*before.get("files", ()), listing.source.name}),
    }
    if plan.tag_source is TagSource.NONE and before:  # The tags that the photos have are still the earlier source's.
        remembered |= {name: before.get(name) for name in ("tag_source", "tags")}
    return remembered


def _inherit(options: ImportOptions, earlier: Source, root: Path) -> ImportOptions:
    """Without this, adding photos or boxes would swap a table's tags for the names of folders."""
    before: Mapping[str, Any] = earlier.options
    options = replace(options, frame_step=options.frame_step or before.get("frame_step"))
    if options.tags or options.tag_source or options.folder_level != 1:
        return options
    options = replace(options, encoding=options.encoding or before.get("encoding"))
    tags = root / before["tags"] if before.get("tags") else None
    if tags and not tags.exists():
        return replace(options, tag_source=TagSource.NONE)
    return replace(
        options,
        tags=tags,
        tag_source=before.get("tag_source"),
        folder_level=before.get("folder_level", 1),
        split_on_spaces=options.split_on_spaces or bool(before.get("split_on_spaces")),
    )
