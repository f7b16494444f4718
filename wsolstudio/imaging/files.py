"""Which files are pictures, and what is said when one cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wsolstudio.core.errors import StudioError

STILL_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".avif", ".heic", ".heif", ".hif", ".pgm", ".ppm", ".jp2"}
)
RAW_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".srf", ".sr2", ".raf", ".orf", ".rw2", ".pef"}
    | {".srw", ".rwl", ".3fr", ".iiq", ".erf", ".mrw", ".kdc"}
)
CLIP_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv"})
PICTURE_SUFFIXES = STILL_SUFFIXES | RAW_SUFFIXES | CLIP_SUFFIXES

MAX_PIXELS = 500_000_000


class Unreadable(StudioError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.reason = reason


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def is_clip(path: Path) -> bool:
    return path.suffix.lower() in CLIP_SUFFIXES


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Unreadable(path, f"it has {width} x {height} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong with the file into an error that names it."""
    try:
        if path.stat().st_size == 0:
            raise Unreadable(path, "the file is empty")
        yield
    except StudioError:
        raise
    except FileNotFoundError as error:
        raise Unreadable(path, "the file is missing; plug its drive in, or import its folder again") from error
    except MemoryError as error:
        raise Unreadable(path, "there is not enough memory to open it") from error
    except Exception as error:  # Decoders raise every kind of error on damaged data.
        reason = error.strerror if isinstance(error, OSError) and error.strerror else f"it is damaged ({error})"
        raise Unreadable(path, reason) from error
