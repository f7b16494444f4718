"""Where the three views differ, on one photo and over the collection."""
