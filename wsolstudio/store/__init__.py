"""The SQLite project, its migrations and its undo log. The only SQL."""
