"""Lists the files of a collection."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from wsolstudio.core.collection import Skipped
from wsolstudio.core.errors import StudioError
from wsolstudio.core.progress import Monitor
from wsolstudio.formats import manifest
from wsolstudio.imaging.files import PICTURE_SUFFIXES, RAW_SUFFIXES

MAX_DEPTH = 64
_MOST_VISITS = 16
"""Several links may lead to one folder, but a web of links must end."""
_LITTER = frozenset({"__macosx", "@eadir", "$recycle.bin", "system volume information", "#recycle", "lost+found"})
_UNSUPPORTED = frozenset({".psd", ".xcf", ".jxl", ".svg", ".exr", ".tga", ".dcm", ".x3f", ".3gp", ".flv"})
_BESIDE_RAW = (".jpg", ".jpeg", ".heic", ".hif")
_VOC_MASKS = ("SegmentationClass", "SegmentationObject")


@dataclass(frozen=True, slots=True)
class Shot:
    """The files of one photo or clip, as paths below the source."""

    files: tuple[str, ...]
    """One, or a JPEG and then its RAW."""
    sidecars: tuple[str, ...] = ()


@dataclass
class Listing:
    source: Path
    root: Path
    """The source, or its folder if it is a file."""
    shots: list[Shot] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)
    """Directly in the source."""
    catalogues: list[str] = field(default_factory=list)
    """Lightroom's."""
    live_photo_clips: list[str] = field(default_factory=list)


def list_files(source: Path, monitor: Monitor) -> Listing:
    """In the order of their names. `source` is a folder, or one photo or clip."""
    if not source.exists():
        raise StudioError(f"There is no folder {source}. Check the name, and that its drive is plugged in.")
    if not source.is_dir():
        listing = Listing(source, source.parent)
        beside = [name for name in (f"{source.name}.xmp", f"{source.stem}.xmp") if (source.parent / name).is_file()]
        _sort_files(listing, "", [source.name, *beside] if source.is_file() else [])
        return listing

    listing = Listing(source, source)
    monitor.report("Finding photos")
    real_source = source.resolve()
    visits: Counter[Path] = Counter()
    pending: list[tuple[str, tuple[Path, ...]]] = [("", (real_source,))]
    while pending:
        prefix, chain = pending.pop()
        monitor.check()
        try:
            folders, files = _read_folder(source, prefix)
        except OSError as error:
            if not prefix:
                raise StudioError(f"Cannot read the folder {source}: {error.strerror}.") from error
            listing.skipped.append(Skipped(prefix, f"the folder cannot be read ({error.strerror})"))
            continue
        if manifest.MANIFEST in files and manifest.is_export(source / prefix):
            if prefix:
                continue
            files = [name for name in files if name != manifest.TABLE]
        _sort_files(listing, prefix, files)
        for name, is_link in reversed(folders):
            real = (chain[-1] / name).resolve() if is_link else chain[-1] / name
            if is_link and (real.is_relative_to(real_source) or any(above.is_relative_to(real) for above in chain)):
                continue  # Its photos are met anyway.
            visits[real] += 1
            if len(chain) > MAX_DEPTH:
                listing.skipped.append(Skipped(f"{prefix}{name}/", f"it is more than {MAX_DEPTH} folders deep"))
            elif visits[real] <= _MOST_VISITS:
                pending.append((f"{prefix}{name}/", (*chain, real)))
    return listing


def _read_folder(source: Path, prefix: str) -> tuple[list[tuple[str, bool]], list[str]]:
    """Its folders, each with whether it is a link, and its files, without litter."""
    folders, files = [], []
    with os.scandir(source / prefix) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name.lower() in _LITTER or name.endswith(".lrdata"):
                continue
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
                folders.append((name, entry.is_symlink()))
            elif entry.is_symlink() or entry.is_file():
                files.append(name)
    if any(name == "JPEGImages" for name, _ in folders):
        folders = [folder for folder in folders if folder[0] not in _VOC_MASKS]
    return sorted(folders), sorted(files)


def _sort_files(listing: Listing, prefix: str, names: list[str]) -> None:
    pictures: dict[str, list[tuple[str, str]]] = {}
    sidecars: dict[str, str] = {}
    for name in names:
        stem, dot, ending = name.lower().rpartition(".")
        suffix, path = dot + ending, prefix + name
        if suffix in PICTURE_SUFFIXES:
            pictures.setdefault(stem, []).append((suffix, path))
        elif suffix == ".xmp":
            sidecars[stem] = path
        elif suffix in _UNSUPPORTED:
            listing.skipped.append(Skipped(path, f"{suffix} files are not supported"))
        elif suffix == ".lrcat":
            listing.catalogues.append(path)
        elif suffix in (".csv", ".tsv") and not prefix:
            listing.tables.append(listing.root / name)

    for stem, files in pictures.items():
        suffixes = {suffix for suffix, _ in files}
        if ".mov" in suffixes and (".heic" in suffixes or (".jpg" in suffixes and stem.startswith("img_"))):
            listing.live_photo_clips += [path for suffix, path in files if suffix == ".mov"]
            files = [file for file in files if file[0] != ".mov"]
        raws = [file for file in files if file[0] in RAW_SUFFIXES]
        developed = [file for file in files if file[0] in _BESIDE_RAW][:1]
        pair = developed + raws if raws else []
        for group in ([pair] if pair else []) + [[file] for file in files if file not in pair]:
            beside = (sidecars.get(name) for name in (stem, *(stem + suffix for suffix, _ in group)))
            listing.shots.append(Shot(tuple(path for _, path in group), tuple(filter(None, beside))))
