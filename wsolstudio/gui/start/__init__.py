"""From nothing to an open project."""
