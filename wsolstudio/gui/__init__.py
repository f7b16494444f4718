"""The window: a thin layer over Project, and the only Qt."""
