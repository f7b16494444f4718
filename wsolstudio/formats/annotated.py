"""What the readers of VOC, COCO and YOLO annotations give."""

from dataclasses import dataclass, replace

from wsolstudio.core.box import Box, Rect
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.picture import Picture
from wsolstudio.imaging.files import is_raw, reading
from wsolstudio.imaging.stills import open_still, orientation

FRACTIONS = (1.0, 1.0)
"""The size in which YOLO measures."""

_SAME_SHAPE = 0.02
"""How far the two sides' scales may differ on a resized copy."""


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
    """One of "train", "val" and "test"."""
    stated_boxes: tuple[Box, ...] = ()
    """As the file has them. Use `boxes_on`."""
    stated_size: tuple[float, float] | None = None
    """The width and height in which they are measured. None if the file does not say."""

    def boxes_on(self, picture: Picture, keep_flat: bool = False) -> tuple[Box, ...]:
        """The boxes, as a person's, in the picture's own upright pixels and inside it.

        Those of no area, which a stray click leaves, are dropped unless `keep_flat`.
        Raises StudioError if they were drawn on a picture of another shape.
        """
        if not self.stated_boxes:
            return ()
        width, height = self.stated_size or (picture.width, picture.height)
        rects = [box.rect for box in self.stated_boxes]
        if self.stated_size != FRACTIONS and not _same_shape(width, height, picture):
            turn = _orientation(picture)
            if turn < 5 or not _same_shape(height, width, picture):
                raise StudioError(
                    f"The boxes of {self.names[0]} were drawn on a picture of {width:g} x {height:g} pixels, "
                    f"and {picture.path.name} has {picture.width} x {picture.height}."
                )
            # The tool that drew them ignored the photo's EXIF orientation.
            width, height = height, width
            rects = [_upright(rect, turn, width, height) for rect in rects]
        across, down = picture.width / width, picture.height / height
        boxes = []
        for box, (x0, y0, x1, y1) in zip(self.stated_boxes, rects, strict=True):
            rect = clip((x0 * across, y0 * down, x1 * across, y1 * down), picture.width, picture.height)
            flat = x0 == x1 or y0 == y1
            if (rect[0] < rect[2] and rect[1] < rect[3]) or (flat and keep_flat):
                boxes.append(replace(box, rect=rect))
            elif not flat:
                raise StudioError(f"A box of {box.tag!r} lies outside {picture.path.name}.")
        if not boxes:
            raise StudioError(f"The boxes of {picture.path.name} have no area.")
        return tuple(boxes)


@dataclass(frozen=True)
class Annotations:
    format: str
    """One of "VOC", "COCO" and "YOLO"."""
    photos: tuple[AnnotatedPhoto, ...]
    classes: tuple[str, ...] = ()
    """The tags in the order in which the format numbers them, if it does."""
    notes: tuple[str, ...] = ()
    """What was left out and why, for the user."""


def _same_shape(width: float, height: float, picture: Picture) -> bool:
    return abs(width * picture.height / (height * picture.width) - 1) <= _SAME_SHAPE


def _orientation(picture: Picture) -> int:
    if picture.frame is not None or is_raw(picture.path):
        return 1
    with reading(picture.path), open_still(picture.path) as image:
        return orientation(image)


def _upright(rect: Rect, turn: int, width: float, height: float) -> Rect:
    """For the orientations 5 to 8, which swap the sides. The size is the upright one."""
    y0, x0, y1, x1 = rect
    if turn in (6, 7):
        x0, x1 = width - x1, width - x0
    if turn in (7, 8):
        y0, y1 = height - y1, height - y0
    return x0, y0, x1, y1
