"""Places on the disk."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The root of the cache. Each kind of content has its own folder below it."""
    return Path(os.environ.get("WSOLSTUDIO_CACHE") or platformdirs.user_cache_path("wsolstudio")).expanduser()
