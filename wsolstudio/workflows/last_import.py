"""A folder is read as it was the last time, unless the user says otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import Source
from wsolstudio.formats.table_rows import UnclearTable
from wsolstudio.formats.text import UnknownEncoding
from wsolstudio.store import Store
from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan, TagSource
from wsolstudio.workflows.scanning import LIGHTROOM_HINT, replan


def following(plan: ImportPlan, earlier: Source | None, monitor: Monitor) -> ImportPlan:
    def read(options: ImportOptions) -> ImportPlan:
        return plan if options == plan.options else replan(plan, options, monitor)

    return read_as_before(read, plan.options, earlier, plan.survey.listing.root) if earlier else plan


def read_as_before(
    read: Callable[[ImportOptions], ImportPlan], given: ImportOptions, earlier: Source, root: Path
) -> ImportPlan:
    options = _inherited(given, earlier, root)
    try:
        return read(options)
    except StudioError as error:
        if options.tags == given.tags or isinstance(error, UnknownEncoding | UnclearTable):
            raise
        # The files may have been renamed since the table was written.
        plan = read(replace(options, tags=None, tag_source=TagSource.NONE))
        return replace(plan, notes=(str(error), *plan.notes))


def earlier_source(store: Store, plan: ImportPlan) -> Source | None:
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


def remembered_options(plan: ImportPlan, earlier: Source | None) -> dict[str, Any]:
    options, listing = plan.options, plan.survey.listing
    before = earlier.options if earlier else {}
    tags = plan.tags_path.resolve() if plan.tags_path else None
    whole_folder = listing.source == listing.root or (earlier and not before.get("files"))
    remembered = {
        "tag_source": plan.tag_source if _is_settled(plan) else options.tag_source,
        # A table inside the folder moves with it.
        "tags": tags and str(tags.relative_to(listing.root) if tags.is_relative_to(listing.root) else tags),
        "folder_level": options.folder_level,
        "split_on_spaces": options.split_on_spaces,
        "frame_step": options.frame_step,
        "encoding": options.encoding,
        "boxed": bool(options.boxes or before.get("boxed")),
        "read_ns": plan.survey.read_ns if listing.source == listing.root else 0,
        "files": [] if whole_folder else sorted({*before.get("files", ()), listing.source.name}),
    }
    if plan.tag_source is TagSource.NONE and before:  # The tags that the photos have are still the earlier source's.
        remembered |= {name: before.get(name) for name in ("tag_source", "tags")}
    return remembered


def _is_settled(plan: ImportPlan) -> bool:
    """Files that are added later must not tip the choice to another source, which would replace every tag."""
    if plan.tag_source is TagSource.FOLDERS:
        return len(plan.tags) > 1 and LIGHTROOM_HINT not in plan.notes
    return plan.tag_source is TagSource.KEYWORDS


def _inherited(options: ImportOptions, earlier: Source, root: Path) -> ImportOptions:
    """Without this, adding photos or boxes would swap a table's tags for the names of folders."""
    before: Mapping[str, Any] = earlier.options
    options = replace(options, frame_step=options.frame_step or before.get("frame_step"))
    if options.tags or options.tag_source or options.folder_level is not None:
        return options
    options = replace(options, encoding=options.encoding or before.get("encoding"))
    tags = root / before["tags"] if before.get("tags") else None
    if tags and not tags.exists():
        return replace(options, tag_source=TagSource.NONE)
    return replace(
        options,
        tags=tags,
        tag_source=before.get("tag_source"),
        folder_level=before.get("folder_level"),
        split_on_spaces=options.split_on_spaces or bool(before.get("split_on_spaces")),
    )


def splits_of_boxes(store: Store, plan: ImportPlan, earlier: Source | None) -> dict[str, str | None]:
    """By key. Boxes are read once and stay, so the split that came with them must stay too."""
    if not earlier or not earlier.options.get("boxed") or plan.options.boxes:
        return {}
    known = store.imports.known_files(earlier.root)
    return {record.picture.key: record.split for records in known.values() for record in records}
