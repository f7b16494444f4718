"""Small versions of photos, cached on disk."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wsolstudio.core.picture import Picture
from wsolstudio.core.places import cache_folder
from wsolstudio.core.whole_file import whole_file
from wsolstudio.imaging.pixels import read_pixels


def thumbnail(picture: Picture, side: int = 256) -> NDArray[np.uint8]:
    """(H, W, 3) upright RGB whose longer side is at most `side`. Once made, it outlives an unplugged drive."""
    # The key comes from a project, which may be someone else's: it must not lead out of the cache.
    name = "".join(filter(str.isalnum, picture.key))
    file = cache_folder() / "thumbnails" / name[:2] / f"{name}-{side}.jpg"
    with suppress(OSError), Image.open(file, formats=["JPEG"]) as cached:
        return np.array(cached.convert("RGB"))

    shorter, longer = sorted((picture.width, picture.height))
    image = Image.fromarray(read_pixels(picture, at_least=max(1, side * shorter // longer)))
    image.thumbnail((side, side))
    with suppress(OSError), whole_file(file) as partial:  # A full or read-only cache only costs time.
        image.save(partial, "JPEG", quality=88)
    return np.array(image)
