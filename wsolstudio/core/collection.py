"""Photos as they are found on disk, before they are in a project."""

from dataclasses import dataclass

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture


@dataclass(frozen=True, slots=True)
class FoundPhoto:
    picture: Picture
    name: str
    """Its path within the collection, with forward slashes."""
    tags: tuple[str, ...] = ()
    """As the source gives them, each tag in one spelling throughout an import. None at all means unknown."""
    listed: bool = True
    """False if the table or annotations do not mention it, and so say nothing about tags that it has already."""
    split: str | None = None
    """"train", "val" or "test", if the collection came with one."""
    boxes: tuple[Box, ...] | None = None
    """A person's boxes, if the given annotations cover it. An empty tuple says that it holds nothing."""


@dataclass(frozen=True, slots=True)
class Skipped:
    name: str
    """The file's path within the collection."""
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.name}: {self.reason}."
