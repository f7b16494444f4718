"""What the readers of VOC, COCO and YOLO annotations give."""

from dataclasses import dataclass

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture


@dataclass(frozen=True)
class AnnotatedPhoto:
    names: tuple[str, ...]
    """What the annotations call the photo, most exact first: with forward slashes, perhaps with folders that do not
    exist here, perhaps without an extension. Take the first that matches a photo."""
    tags: tuple[str, ...]
    """Those of its boxes and of VOC's lists. A photo that is `boxed` and has none is known to hold nothing."""
    boxed: bool = True
    """False if only its tags are known."""
    split: str | None = None
    """"train", "val" or "test"."""
    stated_boxes: tuple[Box, ...] = ()
    """As the file has them. Use `boxes_on`."""
    stated_size: tuple[float, float] | None = None
    """The width and height in which they are measured: (1, 1) for YOLO, None if the file does not say."""

    def boxes_on(self, picture: Picture) -> tuple[Box, ...]:
        """The boxes, as a person's, in the picture's own upright pixels and inside it.

        Raises StudioError if they were drawn on a picture of another shape.
        """
        from wsolstudio.formats.fitting import fit_boxes

        return fit_boxes(self.stated_boxes, self.stated_size, picture)


@dataclass(frozen=True)
class Annotations:
    format: str
    """"VOC", "COCO" or "YOLO"."""
    photos: tuple[AnnotatedPhoto, ...]
    classes: tuple[str, ...] = ()
    """The tags in the order in which the format numbers them, if it does."""
    notes: tuple[str, ...] = ()
    """What was left out and why, for the user."""
