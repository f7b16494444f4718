"""The sample, and a project that has been through a real run on it. Each is made once for the whole session."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

from wsolstudio import ImportOptions, Project, Settings
from wsolstudio_resources.sample import Sample, draw_sample

PHOTOS = 8
FAST = Settings(quality="fast")

_folder = tempfile.TemporaryDirectory()


@cache
def small_sample() -> Sample:
    """Not to be changed."""
    return draw_sample(Path(_folder.name, "sample"), PHOTOS)


def imported_project(folder: Path) -> Path:
    with Project.creating(folder) as project:
        project.import_photos(small_sample().photos, ImportOptions(tags=small_sample().tags))
    return folder


@cache
def _localized() -> Path:
    with Project(imported_project(Path(_folder.name, "project"))) as project:
        project.localize(FAST)
        return project.folder


def localized_project(folder: Path) -> Path:
    return Path(shutil.copytree(_localized(), folder))
