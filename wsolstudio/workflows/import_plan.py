"""What a user may choose about an import, and what it would then bring in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from wsolstudio.core.collection import FoundPhoto, Skipped
from wsolstudio.core.errors import StudioError
from wsolstudio.core.tag import Role
from wsolstudio.formats.text import check_encoding

if TYPE_CHECKING:
    from wsolstudio.workflows.survey import Survey


class TagSource(StrEnum):
    TABLE = "table"
    ANNOTATIONS = "annotations"
    KEYWORDS = "keywords"
    FOLDERS = "folders"
    NONE = "none"


@dataclass(frozen=True)
class ImportOptions:
    tag_source: TagSource | None = None
    """None takes the best that there is."""
    tags: Path | None = None
    """A table, or VOC, COCO or YOLO annotations that are read as tags only."""
    boxes: Path | None = None
    """VOC, COCO or YOLO annotations that are read as a person's boxes."""
    folder_level: int | None = None
    """Which folder below the source names the tag, from 1, not counting train, val and test. None is the first."""
    split_on_spaces: bool = False
    """A table's lists of tags are separated by spaces too."""
    frame_step: int | None = None
    """Take every Nth frame of a clip, from frame 0. None takes about one a second."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    """The user's choices, which override the proposed roles."""
    encoding: str | None = None
    """Of text that is neither Unicode nor Windows-1252, by any name that Python knows, such as "cp1251"."""

    def __post_init__(self) -> None:
        """Paths and choices may be given as text."""
        for name in ("tags", "boxes"):
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path).expanduser())
        try:
            object.__setattr__(self, "tag_source", self.tag_source and TagSource(self.tag_source))
            object.__setattr__(self, "roles", {tag: Role(role) for tag, role in self.roles.items()})
        except ValueError as error:
            raise StudioError(f"An option of the import is wrong: {error}.") from error
        check_encoding(self.encoding)

    @property
    def level(self) -> int:
        return 1 if self.folder_level is None else self.folder_level


@dataclass(frozen=True)
class PlannedTag:
    name: str
    photo_count: int
    role: Role = Role.OBJECT
    reason: str = ""
    """Why the role is proposed. Empty for a plain object, and for a role that the user chose."""


@dataclass(frozen=True)
class ImportPlan:
    source: Path
    options: ImportOptions
    tag_source: TagSource
    """The one that was used."""
    tags_path: Path | None
    """The table or annotations that it was, given or found."""
    description: str
    """A sentence that says where the tags came from."""
    available: Mapping[TagSource, str]
    """Every source that could be chosen, each with a few words on what it offers."""
    folder_levels: tuple[tuple[str, ...], ...]
    """Some folder names of each level, from level 1, to choose a level by."""
    photos: tuple[FoundPhoto, ...]
    tags: tuple[PlannedTag, ...]
    """In the order in which annotations number them, then by name. New tags keep this order in the project."""
    skipped: tuple[Skipped, ...]
    """Files that are left out, and why."""
    notes: tuple[str, ...]
    """Whatever else the user should know, in sentences: rows that name no photo, copies, a Lightroom catalogue."""
    guessed_tags: tuple[str, ...]
    """Those that were not in Unicode, and are right only if they were in Windows-1252. The notes show them."""
    refusal: str
    """Why the likeliest source of tags cannot be read. Unless it is empty, the plan cannot be carried out."""
    survey: Survey = field(repr=False, compare=False)
    """What was read from the files, kept so that `replan` need not read them again."""

    @property
    def untagged_count(self) -> int:
        return sum(not photo.tags for photo in self.photos)

    @property
    def box_count(self) -> int:
        return sum(len(photo.boxes or ()) for photo in self.photos)
