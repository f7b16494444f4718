"""What every command that edits has in common, and the advice that follows edits and runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wsolstudio.cli.terminal import note, say

if TYPE_CHECKING:
    from wsolstudio.core.records import Change
    from wsolstudio.project import Project


@contextmanager
def reported(project: Project) -> Iterator[None]:
    """Say what the edits inside came to, once they are saved."""
    changes: list[Change] = []
    project.history.subscribe(changes.append)
    yield
    say(*([f"Done: {change.label}." for change in changes] or ["Nothing changed."]))
    if changes:
        advise(project)


def advise(project: Project) -> None:
    if project.worth_another_run():
        note(f"After {project.runs.decisions_since():,} decisions, it is worth localizing again.")


def note_non_objects(project: Project) -> None:
    for tag, reason in project.review.non_objects().items():
        note(f"The tag {tag!r} seems to name no object: {reason.rstrip('.')}. `tags role` can make it ignored.")
