"""What the canvas draws, one layer a file. They read a `Scene` and know nothing of methods or projects."""
