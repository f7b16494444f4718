"""Between the rows of the store's views and the shared types."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.photo import PlacedBox
from wsolstudio.core.picture import Picture

BOX_COLUMNS = "photo_id, id, tag, x0, y0, x1, y1, score, state, difficult, crowd, mask"

_FILE_NAME = re.compile(r"[^./\\:][^/\\:]*")


def placed_box(row: Sequence[Any]) -> PlacedBox:
    photo_id, box_id, tag, x0, y0, x1, y1, score, state, difficult, crowd, mask = row
    return PlacedBox(
        photo_id, Box(tag, (x0, y0, x1, y1), score, BoxState(state), bool(difficult), bool(crowd), mask, box_id)
    )


def picture(key: str, path: Path, width: int, height: int, frame: int | None) -> Picture:
    if not _FILE_NAME.fullmatch(key):  # Files of the cache are named after it.
        raise ValueError(f"a photo's key is {key!r}")
    return Picture(key, path, width, height, frame)


def file_path(root: bytes, name: bytes = b"") -> Path:
    return Path(os.fsdecode(root), os.fsdecode(name))
