"""A project's folder, opened."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.run import Settings
from wsolstudio.store import derived, file
from wsolstudio.store.audits import Audits
from wsolstudio.store.boxes import Boxes
from wsolstudio.store.database import Database
from wsolstudio.store.history import History
from wsolstudio.store.imports import Imports
from wsolstudio.store.known import KnownBoxes
from wsolstudio.store.photos import Photos
from wsolstudio.store.review import Review
from wsolstudio.store.run_writer import RunWriter, writing_run
from wsolstudio.store.runs import Runs
from wsolstudio.store.tags import Tags


class Store:
    """Any number of threads and processes may use one project at once."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder = folder.expanduser().resolve()
        if not self.exists(folder):
            if not create:
                raise StudioError(f"There is no project at {folder}. Import some photos to make one.")
            file.create(folder)
        file.make_ready(folder)
        self._db = db = Database(folder, derived.prepare)
        self.history = History(db)
        self.photos = Photos(db)
        self.tags = Tags(db, self.history)
        self.boxes = Boxes(db, self.history, self.tags)
        self.review = Review(db, self.history, self.tags, self.boxes)
        self.audits = Audits(db, self.boxes)
        self.known = KnownBoxes(db)
        self.runs = Runs(db)
        self.imports = Imports(db)
        self.imports.follow_project()

    @staticmethod
    def exists(folder: Path) -> bool:
        return os.path.lexists(folder.expanduser() / file.FILE_NAME)

    @property
    def id(self) -> str:
        """Random, and in hex whatever the file says, since a folder of the cache is named after it."""
        number = self._db.value("SELECT CAST(value AS INTEGER) FROM counters WHERE name = 'project'")
        return f"{number:016x}"

    def writing_run(self, settings: Settings, trial: bool = False) -> AbstractContextManager[RunWriter]:
        """Raises StudioError if another run is under way. Unless the writer is told to finish, nothing changes."""
        return writing_run(self._db, settings, trial)

    def close(self) -> None:
        self._db.close()
