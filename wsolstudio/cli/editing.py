"""What every command that edits has in common."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wsolstudio.cli.terminal import say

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
