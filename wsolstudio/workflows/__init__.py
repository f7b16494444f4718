"""The jobs, as plain functions with progress and cancel."""
