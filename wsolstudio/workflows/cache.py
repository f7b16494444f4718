"""Inspects and clears the cache of features and thumbnails. Both walk the disk, which takes a while."""

from dataclasses import dataclass
from pathlib import Path

from rich.filesize import decimal

from wsolstudio.core.places import cache_folder
from wsolstudio.engine import cache


@dataclass(frozen=True)
class CacheUsage:
    folder: Path
    size_bytes: int
    limit_bytes: int

    def __str__(self) -> str:
        return f"{self.folder} holds {decimal(self.size_bytes)}, of a limit of {decimal(self.limit_bytes)}"


def cache_usage() -> CacheUsage:
    size = sum(stat.st_size for kind in cache.KINDS for _, stat in cache.entries(kind))
    return CacheUsage(cache_folder(), size, cache.limit_bytes())


def clear_cache() -> int:
    """Remove all but what a run is using. Returns the bytes freed."""
    return cache.trim(0)
