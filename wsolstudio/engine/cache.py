"""Whatever the models computed, on disk, keyed by all that it depends on. Does not import torch."""

import hashlib
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from wsolstudio.core.errors import StudioError
from wsolstudio.core.places import cache_folder
from wsolstudio.core.whole_file import whole_file

DEFAULT_LIMIT_GIGABYTES = 25.0
KINDS = ("features", "thumbnails")
"""The folders below the cache's root that are bounded and may be cleared."""

Arrays = Mapping[str, np.ndarray]


def entry_path(*depends_on: object) -> Path:
    name = hashlib.sha256(repr(depends_on).encode()).hexdigest()[:40]
    return cache_folder() / "features" / name[:2] / f"{name}.npz"


def claim(path: Path) -> bool:
    """Whether the entry is there. If so, it now counts as used by the current run."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


def read(path: Path) -> Arrays | None:
    """None if the entry is missing or fails its checksum."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            return dict(archive)
    except OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error:
        return None


def write(path: Path, arrays: Arrays, compress: bool = False) -> None:
    try:
        with whole_file(path) as partial, partial.open("wb") as file:
            (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)
    except OSError as error:
        raise _unwritable(error) from error


def limit_bytes() -> int:
    text = os.environ.get("WSOLSTUDIO_CACHE_GB") or str(DEFAULT_LIMIT_GIGABYTES)
    try:
        return int(float(text) * 1e9)
    except ValueError, OverflowError:
        raise StudioError(f"WSOLSTUDIO_CACHE_GB must be a number of gigabytes, not {text!r}.") from None


def entries(kind: str) -> Iterator[tuple[Path, os.stat_result]]:
    for folder, _, names in os.walk(cache_folder() / kind):
        for name in names:
            with suppress(OSError):  # Another process may have just removed it.
                yield Path(folder, name), Path(folder, name).stat()


def trim(limit: int) -> int:
    """Remove the entries used longest ago until `limit` bytes are left, sparing those of running jobs.

    Returns the bytes freed.
    """
    found = sorted((stat.st_mtime, stat.st_size, path) for kind in KINDS for path, stat in entries(kind))
    excess = sum(size for _, size, _ in found) - limit
    spared_since = min(_starts_of_running_jobs(), default=float("inf"))
    freed = 0
    for used, size, path in found:
        if freed >= excess or used >= spared_since:
            break
        with suppress(OSError):
            path.unlink()
            freed += size
    return freed


@contextmanager
def in_use() -> Iterator[None]:
    """Keeps whatever is written or claimed inside from being evicted, by any process; then bounds the rest."""
    limit = limit_bytes()
    marker = cache_folder() / "jobs" / uuid.uuid4().hex
    lock = FileLock(marker.with_suffix(".lock"), thread_local=False)
    try:
        marker.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        marker.touch()
    except OSError as error:
        raise _unwritable(error) from error
    try:
        yield
        trim(limit)
    finally:
        lock.release()
        _forget_job(marker)


def _starts_of_running_jobs() -> Iterator[float]:
    for marker in (cache_folder() / "jobs").glob("?" * 32):
        try:
            with FileLock(marker.with_suffix(".lock"), blocking=False):
                pass
            _forget_job(marker)  # Nobody holds its lock: the job was killed.
        except Timeout:
            with suppress(OSError):
                yield marker.stat().st_mtime


def _forget_job(marker: Path) -> None:
    for path in (marker, marker.with_suffix(".lock")):
        with suppress(OSError):
            path.unlink()


def _unwritable(error: OSError) -> StudioError:
    return StudioError(
        f"The cache in {cache_folder()} cannot be written ({error.strerror}). Put that right, or set "
        "WSOLSTUDIO_CACHE to another folder; the next run goes on from what is cached."
    )
