"""What the readers of VOC, COCO and YOLO annotations give."""

from dataclasses import dataclass, replace
from itertools import repeat

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.picture import Picture
from wsolstudio.formats.frame import Frame
from wsolstudio.formats.outlines import Outline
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
    outlines: tuple[Outline | None, ...] = ()
    """One for each box, if the format has them."""
    stated_areas: tuple[float | None, ...] = ()
    """Likewise: the area of each object's outline, by which COCO calls it small, medium or large."""

    def boxes_on(self, picture: Picture, keep_flat: bool = False) -> tuple[Box, ...]:
        """The boxes, as a person's, in the picture's own upright pixels and inside it.

        Those of no area, which a stray click leaves, are dropped unless `keep_flat`.
        Raises StudioError if they were drawn on a picture of another shape.
        """
        return tuple(box for box, _ in self._placed(picture, keep_flat))

    def masked_boxes_on(self, picture: Picture) -> tuple[Box, ...]:
        """As `boxes_on`, with a mask for each box that has an outline."""
        placed = self._placed(picture, keep_flat=False)
        return tuple(
            replace(box, mask=self._frame(picture).mask(outline, box.rect)) if outline else box
            for box, outline in placed
        )

    def areas_on(self, picture: Picture) -> tuple[float | None, ...]:
        """In the picture's own pixels, one for each stated box. None where the file gives none."""
        width, height = self.stated_size or (picture.width, picture.height)
        scale = picture.width * picture.height / (width * height)
        return tuple(area and area * scale for area in self.stated_areas) or (None,) * len(self.stated_boxes)

    def _placed(self, picture: Picture, keep_flat: bool) -> list[tuple[Box, Outline | None]]:
        if not self.stated_boxes:
            return []
        frame, placed = self._frame(picture), []
        for box, outline in zip(self.stated_boxes, self.outlines or repeat(None), strict=False):
            x0, y0, x1, y1 = rect = clip(frame.to_picture(box.rect), picture.width, picture.height)
            flat = box.rect[0] == box.rect[2] or box.rect[1] == box.rect[3]
            if (x0 < x1 and y0 < y1) or (flat and keep_flat):
                placed.append((replace(box, rect=rect), outline))
            elif not flat:
                raise StudioError(f"A box of {box.tag!r} lies outside {picture.path.name}.")
        if not placed:
            raise StudioError(f"The boxes of {picture.path.name} have no area.")
        return placed

    def _frame(self, picture: Picture) -> Frame:
        width, height = self.stated_size or (picture.width, picture.height)
        if self.stated_size == FRACTIONS or _same_shape(width, height, picture):
            return Frame(picture.width / width, picture.height / height, picture)
        turn = _orientation(picture)
        if turn < 5 or not _same_shape(height, width, picture):
            raise StudioError(
                f"The boxes of {self.names[0]} were drawn on a picture of {width:g} x {height:g} pixels, "
                f"and {picture.path.name} has {picture.width} x {picture.height}."
            )
        return Frame(picture.width / height, picture.height / width, picture, turn)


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
