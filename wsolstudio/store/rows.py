"""Between the rows of the store's views and the shared types."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.photo import PlacedBox

BOX_COLUMNS = "photo_id, id, tag, x0, y0, x1, y1, score, state, difficult, crowd, mask"


def placed_box(row: Sequence[Any]) -> PlacedBox:
    photo_id, box_id, tag, x0, y0, x1, y1, score, state, difficult, crowd, mask = row
    return PlacedBox(
        photo_id, Box(tag, (x0, y0, x1, y1), score, BoxState(state), bool(difficult), bool(crowd), mask, box_id)
    )


def file_path(root: bytes, name: bytes = b"") -> Path:
    return Path(os.fsdecode(root), os.fsdecode(name))


def readable(text: str) -> str:
    """Without the lone surrogates that stand for a file name's stray bytes, which SQLite's text cannot hold."""
    return text.encode(errors="replace").decode()
