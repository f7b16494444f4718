"""The plugin interfaces, and their discovery through entry points."""
