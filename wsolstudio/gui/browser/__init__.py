"""The Photos page: find photos, and edit many at once."""
