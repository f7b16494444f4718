"""Jobs that have a window of their own."""
