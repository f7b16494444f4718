"""A grid of thumbnails with boxes, for any number of photos."""
