"""The Tags page: names, roles and suspect tags."""
