"""The folder that an export goes to. It is replaced whole or not at all, and only if all in it is an earlier export."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock, Timeout

from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.core.wording import some_of
from wsolstudio.formats.manifest import MANIFEST, file_digest, is_export, written_files

_DISPOSABLE = ("*/.DS_Store", "*/._*", "*/Thumbs.db", "*/desktop.ini", "/labels/*.cache")
"""What file managers and YOLO's trainers leave behind. It describes the old files, so it goes with them."""


def check_place(out: Path) -> None:
    """Raises StudioError, with the reason, if an export cannot go there. It reads no picture."""
    with _explained(out):
        out = out.expanduser().resolve()
        nearest = next(folder for folder in (out, *out.parents) if _is_there(folder))
        if not nearest.is_dir():
            raise StudioError(f"{nearest} is a file. Choose a folder for the export.")
        if os.path.ismount(out) or Path.cwd().is_relative_to(out):
            raise StudioError(f"An export replaces its folder, and {out} is in use. Choose a new folder inside it.")
        for folder in (out, out.parent) if nearest == out else (nearest,):
            if not os.access(folder, os.W_OK | os.X_OK):
                raise StudioError(f"Cannot export to {out}: {folder} is read-only. Choose another folder.")
        ours = {*written_files(out), MANIFEST} if is_export(out) else set()
        # Of a folder that is no export, which may be a whole home folder, the first file is proof enough.
        for name in files_in(out):
            if name not in ours:
                raise StudioError(
                    f"{out} holds files that no export wrote, such as {name}. Move them, or choose a new folder."
                )


def files_in(folder: Path) -> Iterator[str]:
    """Relative, with forward slashes. A link is a file, whatever it points to."""

    def fail(error: OSError) -> None:
        raise error

    if not folder.is_dir():
        return
    for parent, folders, files in os.walk(folder, onerror=fail):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in (*files, *(name for name in folders if Path(parent, name).is_symlink())):
            if not any(fnmatchcase(f"/{prefix}{name}", pattern) for pattern in _DISPOSABLE):
                yield prefix + name


@contextmanager
def replacing(out: Path, monitor: Monitor) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `out` if the block ends well.

    It is in a hidden folder beside `out`, so that it moves by a rename. The next export clears what a killed one left.
    """
    check_place(out)
    out = out.expanduser().resolve()
    work = out.with_name(f".{out.name[:50]}.wsolstudio-partial")
    new, old = work / "new", work / "old"
    with _explained(out), _working_in(work, out):
        before = _state(out)
        _check_unedited(out, monitor)
        new.mkdir()
        yield new
        if _state(out) != before:
            raise StudioError(f"Files in {out} changed during the export, so it was left as it is. Export again.")
        try:
            if out.exists():
                shutil.copymode(out, new)
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)


@contextmanager
def _working_in(work: Path, out: Path) -> Iterator[None]:
    def clear() -> None:
        for name in ("new", "old"):
            shutil.rmtree(work / name, ignore_errors=True)

    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise StudioError(f"Another export to {out} is under way. Wait for it, or choose another folder.") from error
    try:
        clear()
        yield
    finally:
        clear()
        with suppress(OSError):  # Windows keeps an open file; elsewhere it must go while it is still held.
            (work / "lock").unlink()
        lock.release()
        with suppress(OSError):
            work.rmdir()


def _check_unedited(out: Path, monitor: Monitor) -> None:
    """Someone may have corrected the earlier export in another tool."""
    digests, names = written_files(out), sorted(set(files_in(out)) - {MANIFEST})
    tracked = monitor.track(names, "Checking the earlier export", len(names)) if names else ()
    if edited := [name for name in tracked if file_digest(out / name) != digests.get(name)]:
        raise StudioError(
            f"The export in {out} was edited after it was written: {some_of(edited)}. Move it, or choose a new folder."
        )


def _is_there(path: Path) -> bool:
    """Unlike `Path.exists`, it raises for a name that is too long or a folder that is closed."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def _state(out: Path) -> dict[str, int]:
    return {name: (out / name).lstat().st_mtime_ns for name in files_in(out)}


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StudioError(f"Cannot export to {out}: {error.strerror or error}. Nothing there was changed.") from error
