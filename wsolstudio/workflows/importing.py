"""Puts a planned import into a project."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import FileRecord
from wsolstudio.core.tag import tag_key
from wsolstudio.store import Store
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan
from wsolstudio.workflows.import_report import ImportReport
from wsolstudio.workflows.last_import import (
    earlier_source,
    following,
    read_as_before,
    remembered_options,
    splits_of_boxes,
)
from wsolstudio.workflows.scanning import scan
from wsolstudio.workflows.survey import KnownFiles


def import_photos(
    store: Store, source: Path, options: ImportOptions | None = None, monitor: Monitor | None = None
) -> ImportReport:
    return apply_plan(store, plan_import(store, source, options, monitor), monitor)


def plan_import(
    store: Store, source: Path, options: ImportOptions | None = None, monitor: Monitor | None = None
) -> ImportPlan:
    """Files that the project knows, and that are untouched since, are not decoded again."""
    options, root = options or ImportOptions(), source.expanduser().resolve()
    earlier = next((each for each in store.imports.sources() if each.root == root), None)
    if earlier is None:
        return as_before(store, scan(source, options, monitor), monitor)
    known = KnownFiles(store.imports.known_files(root), earlier.options.get("read_ns", 0))
    if options.frame_step not in (None, earlier.options.get("frame_step")):
        known = known.without_clips()
    return read_as_before(partial(scan, source, monitor=monitor, known=known), options, earlier, root)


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
    return following(plan, earlier_source(store, plan), monitor or Monitor())


def apply_plan(store: Store, plan: ImportPlan, monitor: Monitor | None = None) -> ImportReport:
    """All of it or nothing."""
    monitor, root = monitor or Monitor(), plan.survey.listing.root
    earlier = earlier_source(store, plan)
    plan = following(plan, earlier, monitor)
    if plan.refusal:
        raise StudioError(plan.refusal)
    for note in (*map(str, plan.skipped), *plan.notes):
        monitor.note(note)

    monitor.report("Saving")
    old_tags = set(map(tag_key, store.tags.names()))
    roles = {tag.name: tag.role for tag in plan.tags}
    with store.history.step("Import"):
        keep = _unseen(store, plan)
        records = _records(plan, store.photos.ids_by_key(), splits_of_boxes(store, plan, earlier))
        recorded = store.imports.record(root, records, roles, remembered_options(plan, earlier), keep)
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


def _records(plan: ImportPlan, known_keys: Container[str], splits: Mapping[str, str | None]) -> Iterator[FileRecord]:
    """One for each file, so that a photo is still found when one of its copies is deleted."""
    photos = {photo.picture.key: photo for photo in plan.photos}
    for sighting in plan.survey.sightings:
        for record in sighting.records:
            photo = photos[record.picture.key]
            says_nothing = not photo.listed and photo.picture.key in known_keys
            split = photo.split or splits.get(photo.picture.key)
            # A box gives its own tag, which then goes with it if the annotations are corrected.
            tags = () if photo.boxes and not photo.listed else photo.tags
            yield replace(record, tags=None if says_nothing else tags, split=split)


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
