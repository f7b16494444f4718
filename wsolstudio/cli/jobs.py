"""The main job and its parts: import, localize, detect, evaluate and export."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import wsolstudio
from wsolstudio.cli.editing import note_non_objects
from wsolstudio.cli.listing import with_frame
from wsolstudio.cli.options import (
    PATH,
    device_option,
    encoding_option,
    export_options,
    import_options,
    json_option,
    settings_options,
    with_project,
)
from wsolstudio.cli.terminal import duration, note, place, print_json, print_json_array, print_table, say, watching
from wsolstudio.core.as_json import detection_json
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.tag import Role
from wsolstudio.core.wording import counted

if TYPE_CHECKING:
    from wsolstudio.core.progress import Monitor
    from wsolstudio.core.run import Settings
    from wsolstudio.project import Project
    from wsolstudio.workflows.export_plan import ExportOptions
    from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan


def import_into(folder: Path, source: Path, reading: ImportOptions, needs_tags: bool = False) -> None:
    """A new project is made only once its photos have been read, and is not left behind if that fails."""
    with watching() as monitor:
        if wsolstudio.Project.exists(folder):
            with wsolstudio.Project(folder) as project:
                report = project.import_photos(source, reading, monitor)
        else:
            plan = wsolstudio.Project.scan(source, reading, monitor)
            if (
                needs_tags
                and not plan.refusal
                and not any(tag.role is Role.OBJECT and tag.photo_count for tag in plan.tags)
            ):
                raise StudioError(
                    f"No photo in {source} has an object tag. Sort them into a folder for each tag, or give --tags."
                )
            with wsolstudio.Project.creating(folder) as project:
                report = project.import_plan(plan, monitor)
    say(*report.lines())


def localize_project(project: Project, settings: Settings, sample: int | None = None) -> None:
    with watching() as monitor:
        run = project.localize(settings, monitor, sample)
    boxes, photos = counted(run.box_count, "box", "boxes"), counted(run.photo_count, "photo")
    say(f"{'The trial found' if run.trial else 'Found'} {boxes} in {photos}, in {duration(run.seconds)}.")
    if not run.trial and (unboxed := project.photos.counts()[PhotoState.UNBOXED]):
        say(f"A tagged object was not found in {counted(unboxed, 'photo')}: see `list --state unboxed`.")
    if suspects := len(project.review.tag_suggestions()):
        say(f"{counted(suspects, 'tag')} may be wrong or missing: see `tags suggestions`.")
    note_non_objects(project)


def export_project(project: Project, out: Path, writing: ExportOptions) -> None:
    with watching() as monitor:
        plan = project.export(out, writing, monitor)
    say(f"Exported {plan.summary()}, to {out}")


@click.command()
@click.argument("project", type=PATH)
@click.argument("source", type=PATH)
@click.option("--export", "out", metavar="OUT", type=PATH, required=True, help="The folder for the data set.")
@import_options
@settings_options
@export_options
def run(
    project: Path, source: Path, out: Path, reading: ImportOptions, settings: Settings, writing: ExportOptions
) -> None:
    """Import, localize and export, in one go."""
    if project.resolve().is_relative_to(out.resolve()):
        raise StudioError(f"An export replaces all that is in {out}, so the project must be somewhere else.")
    wsolstudio.Project.check_export(out, writing)
    import_into(project, source, reading, needs_tags=True)
    with wsolstudio.Project(project) as opened:
        localize_project(opened, settings)
        export_project(opened, out, writing)


@click.command("import")
@click.argument("project", type=PATH)
@click.argument("source", type=PATH, required=False)
@import_options
@click.option("--preview", is_flag=True, help="Say what would be imported, and change nothing.")
def import_(project: Path, source: Path | None, reading: ImportOptions, preview: bool) -> None:
    """Add photos and their tags to a project.

    PROJECT is created if needed. With no SOURCE, its folders are read again.
    """
    if source is None:
        if preview or reading != type(reading)():
            raise click.UsageError("These options need a SOURCE.")
        with wsolstudio.Project(project) as opened, watching() as monitor:
            reports = opened.import_again(monitor)
        if not reports:
            raise StudioError("None of the project's folders could be read.")
        say(*(line for report in reports for line in report.lines()))
    elif preview:
        with watching() as monitor:
            plan = _preview(project, source, reading, monitor)
        for line in (*map(str, plan.skipped), *plan.notes):
            note(line)
        say(f"Would import {counted(len(plan.photos), 'photo')}. {plan.description}")
        print_table(("Tag", "Photos", "Role", ""), [(t.name, t.photo_count, t.role, t.reason) for t in plan.tags])
    else:
        import_into(project, source, reading)


def _preview(folder: Path, source: Path, reading: ImportOptions, monitor: Monitor) -> ImportPlan:
    if not wsolstudio.Project.exists(folder):
        return wsolstudio.Project.scan(source, reading, monitor)
    with wsolstudio.Project(folder) as project:
        return project.plan_import(source, reading, monitor)


@click.command()
@with_project
@settings_options
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Make it a trial, on this many photos.")
@click.option("--estimate", is_flag=True, help="Say what the run would cost, and do not start it.")
def localize(project: Project, settings: Settings, sample: int | None, estimate: bool) -> None:
    """Learn from the tags and your fixes, and suggest boxes."""
    if not estimate:
        localize_project(project, settings, sample)
        return
    cost = project.estimate(settings, sample)
    say(
        f"About {duration(cost.seconds)}, with {counted(cost.new_photos, 'photo')} to go through the models, "
        f"{cost.cache_bytes / 1e6:,.0f} MB of cache and {cost.download_bytes / 1e6:,.0f} MB to download."
    )


@click.command()
@with_project
@click.argument("source", type=PATH)
@device_option
@json_option
def detect(project: Project, source: Path, device: str, as_json: bool) -> None:
    """Find boxes in new photos, which need no tags."""
    with watching() as monitor:
        # Gathered first, so that a job that fails prints no half of an array.
        found = [
            (picture, finding.doubt, finding.boxes) for picture, finding in project.detect(source, device, monitor)
        ]
    found.sort(key=lambda each: (each[0].path, each[0].frame or 0))  # A GPU takes the photos in order of shape.
    if as_json:
        print_json_array(detection_json(*each) for each in found)
    else:
        rows = [
            (with_frame(str(picture.path), picture), box.tag, f"{box.score:.2f}", place(box.rect))
            for picture, _, boxes in found
            for box in boxes
        ]
        print_table(("Photo", "Tag", "Score", "Box"), rows)


@click.command()
@with_project
@click.argument("truth", type=PATH)
@json_option
@click.option("--keep", is_flag=True, help="Keep the true boxes, for the window to show. They never reach training.")
@encoding_option
def evaluate(project: Project, truth: Path, as_json: bool, keep: bool, encoding: str | None) -> None:
    """Score the boxes against VOC, COCO or YOLO annotations."""
    with watching() as monitor:
        result = project.evaluate(truth, monitor, encoding)
    if keep:
        project.load_known(truth, encoding=encoding)
    if as_json:
        print_json(result.as_json())
        return
    print_table(
        ("Tag", "CorLoc", "AP50", "Precision", "Recall", "F1", "Objects"),
        [
            (tag, *(f"{value:.1f}" for value in (f.corloc, f.ap50, f.precision, f.recall, f.f1)), f.objects)
            for tag, f in (*result.by_tag.items(), ("All", result.overall))
        ],
    )
    say("COCO: " + ", ".join(f"{name} {value:.1f}" for name, value in result.coco.items()))


@click.command()
@with_project
@click.argument("out", type=PATH)
@export_options
@device_option
@click.option("--preview", is_flag=True, help="Say what would go out, and write nothing.")
def export(project: Project, out: Path, writing: ExportOptions, device: str, preview: bool) -> None:
    """Write the photos and boxes as a data set."""
    if not preview:
        export_project(project, out, writing)
        return
    project.check_export(out, writing)
    with watching() as monitor:
        plan = project.plan_export(writing, monitor)
    say(f"Would export {plan.summary()}.", *plan.omissions(), *plan.warnings)


COMMANDS = [run, import_, localize, export, evaluate, detect]
