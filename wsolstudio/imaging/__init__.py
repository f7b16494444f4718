"""Files to upright RGB pixels: pictures, thumbnails and video frames."""
