"""Reads every file of a collection once: what it shows, and which keywords it has."""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched
from pathlib import Path
from types import MappingProxyType

from wsolstudio.core.collection import Skipped
from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.records import FileRecord
from wsolstudio.formats.folders import Placing, place_folders
from wsolstudio.formats.keywords import Keywords
from wsolstudio.formats.names import NameIndex
from wsolstudio.formats.text import Decoder
from wsolstudio.imaging.files import Unreadable, is_clip, is_raw, reading
from wsolstudio.imaging.identity import identify, identify_opened, is_untouched
from wsolstudio.imaging.metadata import Metadata, read_metadata, still_metadata
from wsolstudio.imaging.raw import raw_taken
from wsolstudio.imaging.stills import open_still
from wsolstudio.imaging.xmp_packets import MAX_XMP_BYTES
from wsolstudio.workflows.import_plan import ImportOptions
from wsolstudio.workflows.walking import Listing, Shot, list_files

_LARGE_PIXELS = 60_000_000
_ONE_AT_A_TIME = threading.Lock()
"""A panorama on each thread would fill a laptop's memory."""
_COARSEST_CLOCK_NS = 2 * 10**9
_NO_KEYWORDS: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class KnownFiles:
    """What an earlier import saw."""

    records: Mapping[str, Sequence[FileRecord]] = field(default_factory=dict)
    """By name."""
    read_ns: int = 0

    def without_clips(self) -> KnownFiles:
        """For an import that takes other frames."""
        return replace(self, records={name: one for name, one in self.records.items() if one[0].picture.frame is None})


@dataclass(frozen=True, slots=True)
class Sighting:
    """A photo or clip that could be read."""

    names: tuple[str, ...]
    """Its files below the source; the first holds the pictures."""
    records: tuple[FileRecord, ...]
    """One, or one for each sampled frame of a clip. They have no tags yet."""
    keywords: Mapping[str, str]
    """As `Keywords.tags`."""
    all_keywords_read: bool
    refusal: StudioError | None
    """As `Keywords.refusal`."""

    @property
    def picture(self) -> Picture:
        return self.records[0].picture

    @property
    def folder(self) -> str:
        return self.names[0].rpartition("/")[0]


@dataclass
class Survey:
    listing: Listing
    frame_step: int | None
    decoder: Decoder
    read_ns: int
    """A time before any file was read."""
    known: KnownFiles
    sightings: list[Sighting] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unread_keywords: list[Skipped] = field(default_factory=list)

    @cached_property
    def index(self) -> NameIndex:
        """Of damaged files too, so that their rows are not taken for another photo's."""
        return NameIndex((name for shot in self.listing.shots for name in shot.files), self.listing.root)

    @cached_property
    def placings(self) -> dict[str, Placing]:
        return place_folders({sighting.folder for sighting in self.sightings})


def survey_files(source: Path, options: ImportOptions, monitor: Monitor, known: KnownFiles) -> Survey:
    """Raises StudioError unless there is a photo that can be read."""
    if options.frame_step is not None and options.frame_step < 1:
        raise StudioError("The step between a clip's frames must be 1 or more.")
    listing = list_files(source.expanduser().resolve(), monitor)
    read_ns = time.time_ns() - _COARSEST_CLOCK_NS
    survey = Survey(
        listing, options.frame_step, Decoder(options.encoding), read_ns, known, skipped=list(listing.skipped)
    )
    for sighting, skipped, unread in monitor.track(_read_all(survey, monitor), "Reading photos", len(listing.shots)):
        survey.sightings += [sighting] if sighting else []
        survey.skipped += skipped
        survey.unread_keywords += unread
    if not survey.sightings:
        if survey.skipped:
            first = survey.skipped[0]
            raise StudioError(f"No photo in {source} can be read. The first is {first.name}: {first.reason}.")
        hint = " Give the photos' folder, and a table or annotations as --tags." if listing.source.is_file() else ""
        raise StudioError(f"There are no photos or video clips in {source}.{hint}")
    return survey


_Result = tuple[Sighting | None, list[Skipped], list[Skipped]]


def _read_all(survey: Survey, monitor: Monitor) -> Iterator[_Result]:
    def read(shots: Sequence[Shot]) -> list[_Result]:
        results = []
        for shot in shots:
            monitor.check()
            results.append(_read_shot(survey, shot))
        return results

    workers = min(4, os.process_cpu_count() or 1)
    with ThreadPoolExecutor(workers) as pool:
        # Only a few ahead, so that an interrupted import has little to wait for.
        for results in pool.map(read, batched(survey.listing.shots, 8, strict=False), buffersize=4 * workers):
            yield from results


def _read_shot(survey: Survey, shot: Shot) -> _Result:
    root, keywords, skipped, unread = survey.listing.root, Keywords(), [], []
    names: list[str] = []
    records: Sequence[FileRecord] = ()
    # A RAW that came in alone stays the photo, with its boxes, when a JPEG appears beside it.
    for name in sorted(shot.files, key=lambda name: name not in survey.known.records):
        try:
            if records:  # The other file of a pair is read only for its keywords.
                metadata = read_metadata(root / name)
            else:
                records, metadata = _read_file(root / name, name, survey.frame_step, survey.known)
        except Unreadable as error:
            skipped.append(Skipped(name, error.reason))
            continue
        names.append(name)
        try:
            keywords.add_metadata(metadata, survey.decoder)
        except StudioError as error:
            unread.append(Skipped(name, str(error)))
    if not records:
        return None, skipped, []
    for name in shot.sidecars:
        try:
            with reading(root / name), (root / name).open("rb") as file:
                keywords.add_xmp(file.read(min(os.fstat(file.fileno()).st_size, MAX_XMP_BYTES) + 1))
        except StudioError as error:
            unread.append(Skipped(name, error.reason if isinstance(error, Unreadable) else str(error)))
    sighting = Sighting(tuple(names), tuple(records), keywords.tags() or _NO_KEYWORDS, not unread, keywords.refusal())
    return sighting, skipped, unread


def _read_file(path: Path, name: str, frame_step: int | None, known: KnownFiles) -> tuple[list[FileRecord], Metadata]:
    records = known.records.get(name)
    with reading(path):
        status = path.stat()
        stamp = (status.st_size, status.st_mtime_ns)
        if records and all(is_untouched(status, record.size, record.mtime_ns, known.read_ns) for record in records):
            return [replace(each, picture=replace(each.picture, path=path)) for each in records], read_metadata(path)
        if is_clip(path):
            from wsolstudio.imaging.video import sample_frames

            frames = sample_frames(path, frame_step)
            return [FileRecord(name, *stamp, frame, seconds=seconds) for frame, seconds in frames], read_metadata(path)
        if is_raw(path):
            picture, metadata = identify(path), read_metadata(path)
            metadata = replace(metadata, taken=metadata.taken or raw_taken(path))
        else:
            image = open_still(path)
            with _ONE_AT_A_TIME if image.width * image.height > _LARGE_PIXELS else nullcontext(), closing(image):
                picture, metadata = identify_opened(path, image), still_metadata(path, image)
        return [FileRecord(name, *stamp, picture, taken=metadata.taken)], metadata
