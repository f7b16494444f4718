"""The SQLite project, its migrations and its undo log. The only SQL."""

from wsolstudio.store.file import removed_on_failure
from wsolstudio.store.store import Store

__all__ = ["Store", "removed_on_failure"]
