"""The SQLite project, its migrations and its undo log. The only SQL."""

from wsolstudio.store.store import Store

__all__ = ["Store"]
