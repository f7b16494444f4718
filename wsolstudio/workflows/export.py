"""Writes a project's boxes and pictures as a data set, in the format of an exporter plugin."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from wsolstudio.core.audit import Audit
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Photo
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Tag
from wsolstudio.extensions.discovery import Kind, load_plugin
from wsolstudio.extensions.exporter import ExportedPhoto, Exporter
from wsolstudio.formats import manifest
from wsolstudio.imaging.clean_copy import clean_jpeg
from wsolstudio.workflows.audit_report import write_report
from wsolstudio.workflows.export_place import check_place, files_in, replacing
from wsolstudio.workflows.export_plan import ExportOptions, ExportPlan, LeftOut, plan_export
from wsolstudio.workflows.outlining import outliner

REPORT = "report.html"

_MOST_THREADS = 4
_PHOTOS_AHEAD = 256


def export(
    photos: Sequence[Photo],
    tags: Sequence[Tag],
    out: Path,
    options: ExportOptions,
    monitor: Monitor,
    audit: Audit | None = None,
) -> ExportPlan:
    """Returns what went out. If it raises, or the process is killed, no part of the new export is at `out`."""
    exporter = checked_exporter(out, options)
    _check_holds_no_photo(out, photos)
    plan = _not_empty(plan_export(photos, tags, options, monitor))
    with replacing(out, monitor) as folder:
        unreadable = list(_write_pictures(plan, exporter, folder, monitor))
        plan = _not_empty(plan.without(unreadable, LeftOut.UNREADABLE))
        exporter.write(replace(plan.dataset, photos=tuple(_with_masks(plan, options, monitor))), folder, monitor)
        _write_records(plan, exporter, options, audit if audit and audit.checked else None, folder, monitor)
    for sentence in (*plan.omissions(), *plan.warnings):
        monitor.note(sentence)
    return plan


def checked_exporter(out: Path, options: ExportOptions) -> Exporter:
    """Raises StudioError at once if such an export cannot go there."""
    exporter: Exporter = load_plugin(Kind.EXPORTER, options.format)()
    if options.masks and not exporter.holds_masks:
        raise StudioError(f"{exporter.title} has no place for masks. Export as COCO, or without masks.")
    check_place(out)
    return exporter


def _check_holds_no_photo(out: Path, photos: Sequence[Photo]) -> None:
    place = out.expanduser().resolve()
    if any(folder.resolve().is_relative_to(place) for folder in {photo.picture.path.parent for photo in photos}):
        raise StudioError(f"{out} holds this project's own photos. Choose another folder for the export.")


def _not_empty(plan: ExportPlan) -> ExportPlan:
    if plan.box_count:
        return plan
    remedies = {
        LeftOut.MISSING: "Plug the photos' drive in, or import their folder again.",
        LeftOut.UNREADABLE: "Import the photos' folder again.",
        LeftOut.UNREVIEWED: "Review some photos, or export suggested boxes too.",
        LeftOut.UNBOXED: "Localize first, or draw boxes.",
    }
    remedy = next((text for reason, text in remedies.items() if reason in plan.left_out), "Tag some photos first.")
    raise StudioError(" ".join(["There are no boxes to export.", *plan.omissions(), remedy]))


def _write_pictures(plan: ExportPlan, exporter: Exporter, folder: Path, monitor: Monitor) -> Iterator[str]:
    """Yields the ids of the photos that cannot be read."""

    def write(photo: ExportedPhoto) -> StudioError | None:
        picture = plan.sources[photo.id].picture
        try:
            content = clean_jpeg(picture)
        except StudioError as error:
            if not picture.path.is_file():  # It was there a moment ago: a drive has gone, with many more photos.
                raise
            return error
        target = folder / exporter.picture_path(photo)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        return None

    photos = plan.dataset.photos
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.process_cpu_count() or 1))
    try:
        errors = pool.map(write, photos, buffersize=_PHOTOS_AHEAD)
        for photo, error in monitor.track(zip(photos, errors, strict=True), "Writing pictures", len(photos)):
            if error:
                monitor.note(str(error))
                yield photo.id
    finally:
        pool.shutdown(cancel_futures=True)


def _with_masks(plan: ExportPlan, options: ExportOptions, monitor: Monitor) -> Iterator[ExportedPhoto]:
    """Every box with a mask, or none."""
    photos = plan.dataset.photos
    if not options.masks:
        for photo in photos:
            yield replace(photo, boxes=tuple(replace(box, mask=None) if box.mask else box for box in photo.boxes))
    elif all(box.mask for photo in photos for box in photo.boxes):
        yield from photos
    else:
        outline = outliner(options.masks, options.device, monitor)
        for photo in monitor.track(photos, "Making masks", len(photos)):
            picture = plan.sources[photo.id].picture
            boxes = tuple(replace(box, mask=box.mask or outline(picture, box.rect)) for box in photo.boxes)
            yield replace(photo, boxes=boxes)


def _write_records(
    plan: ExportPlan, exporter: Exporter, options: ExportOptions, audit: Audit | None, folder: Path, monitor: Monitor
) -> None:
    records = manifest.photo_records(plan.dataset, plan.sources, exporter)
    manifest.write_table(folder, records)
    if audit:
        write_report(audit, folder / REPORT, plan.dataset.tags)
    facts = {
        "version": version("wsolstudio"),
        "format": options.format,
        "accepted_only": options.accepted_only,
        "tags": plan.dataset.tags,
        "splits": plan.split_counts,
        "left_out": {reason: len(photos) for reason, photos in plan.left_out.items()},
        "warnings": plan.warnings,
        "audit": audit and manifest.audit_record(audit),
    }
    names = list(files_in(folder))
    files = {name: manifest.file_digest(folder / name) for name in monitor.track(names, "Listing files", len(names))}
    manifest.write_manifest(folder, facts, records, files)
