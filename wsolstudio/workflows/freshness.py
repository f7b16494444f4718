"""Notices photos whose files were changed after the last import, so that old boxes never go with new pixels."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import counted, some_of
from wsolstudio.imaging.identity import identify, is_untouched
from wsolstudio.store import Store


def changed_photos(store: Store, photo_ids: Iterable[int], monitor: Monitor) -> set[int]:
    """Only a file that was touched since is read. The monitor is told of those that changed."""
    stamps, suspects = store.imports.stamps(), []
    for photo_id in photo_ids:
        monitor.check()
        with suppress(OSError, KeyError):  # Whoever reads a missing file will say so.
            path, *stamp = stamps[photo_id]
            if not is_untouched(os.stat(path), *stamp):  # noqa: PTH116 (100,000 Paths take a second to make)
                suspects.append(photo_id)
    changed = {}
    keys_in = lru_cache(1)(_keys_in)
    for photo in monitor.track(store.photos.each(suspects), "Checking files", len(suspects)) if suspects else ():
        picture = photo.picture
        with suppress(StudioError):  # And likewise a damaged one.
            if picture.key not in keys_in(picture.path, picture.frame is not None):
                changed[photo.id] = photo.name
    if changed:
        monitor.note(
            f"Left out {counted(len(changed), 'photo')} whose pixels changed after the last import: "
            f"{some_of(list(dict.fromkeys(changed.values())))}. Import the folder again."
        )
    return set(changed)


def _keys_in(path: Path, is_clip: bool) -> set[str]:
    if not is_clip:
        return {identify(path).key}
    from wsolstudio.imaging.video import sample_frames

    return {picture.key for picture, _ in sample_frames(path, step=1)}
