"""The interface of an export format: a class in the entry point group `wsolstudio.exporters`, built with no arguments.

An exporter only says where the pictures go and writes its own files. Choosing and splitting the photos, writing the
pictures and the manifest, and moving the finished export into place are done for it.
"""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import ClassVar, Protocol

from wsolstudio.core.box import Box
from wsolstudio.core.progress import Monitor


@dataclass(frozen=True)
class ExportedPhoto:
    id: str
    """Of `A-Za-z0-9_-`, unique whatever its case, and a legal file name on every system."""
    split: str
    """"train", "val" or "test"."""
    width: int
    height: int
    boxes: tuple[Box, ...]
    """Inside the picture, in the convention of `core.box`. A photo with no box is a negative."""


@dataclass(frozen=True)
class Dataset:
    tags: tuple[str, ...]
    """In class order. They are users' text: escape them, and never use one as a file name as it is."""
    photos: tuple[ExportedPhoto, ...]

    @property
    def splits(self) -> tuple[str, ...]:
        """Those that need a list or a folder: trainers expect "train" and "val" even if one is empty."""
        return ("train", "val", "test") if any(photo.split == "test" for photo in self.photos) else ("train", "val")


class Exporter(Protocol):
    title: ClassVar[str]
    """The format's name, as people know it."""
    holds_masks: ClassVar[bool]
    """If it does and the user asks for masks, every box comes with one. Otherwise none does."""

    def picture_path(self, photo: ExportedPhoto) -> PurePosixPath:
        """Where, within the export, the photo's JPEG goes."""

    def write(self, dataset: Dataset, folder: Path, monitor: Monitor) -> None:
        """Write the annotations below `folder`: the same bytes for the same data set, and no absolute path."""
