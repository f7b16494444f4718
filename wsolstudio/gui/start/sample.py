"""Draws the sample collection and makes a project of it."""

from pathlib import Path

from wsolstudio.core.progress import Monitor
from wsolstudio.project import Project
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio_resources.sample import draw_sample


def make_sample_project(home: Path, monitor: Monitor) -> Path:
    """Trying the sample again returns to the same project, with its edits."""
    monitor.report("Drawing the photos")
    sample = draw_sample(home / "WSOL sample photos")
    with Project(home / "WSOL sample", create=True) as project:
        project.import_photos(sample.photos, ImportOptions(tags=sample.tags), monitor)
        project.load_known(sample.truth, monitor)
        return project.folder
