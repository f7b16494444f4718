"""Commands for the review as a whole: finishing photos, knowing when to stop, and going back."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wsolstudio.cli.boxes import print_boxes
from wsolstudio.cli.editing import reported
from wsolstudio.cli.options import PATH, SEED, Filter, filter_options, json_option, photos_argument, with_project
from wsolstudio.cli.terminal import print_json, say
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PlacedBox

if TYPE_CHECKING:
    from wsolstudio.project import Project


@click.command()
@with_project
@click.argument("verdict", type=click.Choice(["reviewed", "empty", "open"]))
@photos_argument
@filter_options
def mark(project: Project, verdict: str, photos: tuple[str, ...], wanted: Filter) -> None:
    """Mark photos as reviewed or empty, or open them again."""
    review = project.review
    edit = {"reviewed": review.mark_reviewed, "empty": review.mark_empty, "open": review.reopen}[verdict]
    with reported(project):
        edit(wanted.choose(project, photos))


@click.command()
@with_project
@click.option("--start", is_flag=True, help="Draw a new sample.")
@click.option("--size", type=click.IntRange(1), help="Draw a new sample of this many boxes.")
@click.option("--seed", type=SEED, metavar="N", help="For drawing the sample; 0 if not given.")
@click.option("--report", type=PATH, metavar="FILE", help="Write the result as one page of HTML.")
@json_option
def audit(
    project: Project, start: bool, size: int | None, seed: int | None, report: Path | None, as_json: bool
) -> None:
    """Estimate the share of correct boxes from a random sample.

    Accept, reject or edit each box of the sample, and run this again.
    """
    from wsolstudio.core.audit import SAMPLE_SIZE

    if start or size:
        project.start_audit(size or SAMPLE_SIZE, seed or 0)
    elif seed is not None:
        raise click.UsageError("--seed is for a new sample. Give --start too.")
    if not (result := project.audit()):
        raise StudioError("No sample has been drawn since the last run. Give --start.")
    if report:
        project.write_report(report)
    if as_json:
        figures = {name: getattr(result, name) for name in ("population", "checked", "correct", "share", "interval")}
        print_json(figures | {"pending": [check.suggested.id for check in result.pending]})
        return
    say(result.summary())
    if result.pending:
        print_boxes(project, [PlacedBox(check.photo_id, check.suggested) for check in result.pending])


@click.command()
@with_project
def undo(project: Project) -> None:
    """Undo the last edit, wherever it was made."""
    change = project.history.undo()
    say(f"Undone: {change.label}." if change else "There is nothing to undo.")


@click.command()
@with_project
def redo(project: Project) -> None:
    """Redo the edit that was last undone."""
    change = project.history.redo()
    say(f"Redone: {change.label}." if change else "There is nothing to redo.")


@click.command()
@with_project
def history(project: Project) -> None:
    """List the edits that can be undone, newest first."""
    say(*project.history.labels())


COMMANDS = [mark, audit, undo, redo, history]
