"""Where projects are made, and which ones were open lately."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

MOST_RECENT = 6


def setting_for(group: str, folder: Path) -> str:
    """The name of a setting that belongs to a folder."""
    return f"{group}/{hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:20]}"


def home_of_projects() -> Path:
    return platformdirs.user_documents_path() / "WSOL Studio"


def new_project_place(photos: Path, home: Path | None = None) -> Path:
    """A new folder, named after the photos' own. The usual home gives way if it is among the photos."""
    if home is None:
        among_photos = home_of_projects().resolve().is_relative_to(photos.resolve())
        home = platformdirs.user_data_path("wsolstudio") if among_photos else home_of_projects()
    name = (photos.name if photos.is_dir() else photos.stem) or "Photos"
    places = (home / (f"{name} {number}" if number > 1 else name) for number in count(1))
    return next(place for place in places if not place.exists())


def export_place(project: Path) -> Path:
    return project.with_name(f"{project.name} export")


def project_made_of(photos: Path) -> Path | None:
    project = QSettings().value(setting_for("projects", photos))
    return Path(str(project)) if project else None


def remember_made_of(photos: Path, project: Path) -> None:
    QSettings().setValue(setting_for("projects", photos), str(project))


def recent_projects() -> list[Path]:
    """Newest first."""
    return [Path(text) for text in json.loads(str(QSettings().value("recent", "[]")))]


def remember_opened(project: Path) -> None:
    others = [each for each in recent_projects() if each != project]
    QSettings().setValue("recent", json.dumps([str(each) for each in (project, *others)][:MOST_RECENT]))
