"""Shapes, colours and shading for the drawn objects."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from PIL import Image, ImageChops, ImageDraw, ImageFilter

Point = tuple[float, float]
Colour = tuple[int, int, int]

SIDE = 320
"""Of a sheet, in pixels: larger than any object in a photo, so that shrinking it smooths its edges."""


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def curve(start: Point, pull: Point, end: Point) -> list[Point]:
    """A quadratic Bezier curve."""
    a, b, c = (complex(*point) for point in (start, pull, end))
    points = ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for t in (step / 16 for step in range(17)))
    return [(point.real, point.imag) for point in points]


def oval(x: float, y: float, half_width: float, half_height: float) -> list[Point]:
    angles = (math.tau * step / 36 for step in range(36))
    return [(x + half_width * math.cos(angle), y + half_height * math.sin(angle)) for angle in angles]


class Sheet:
    """A transparent square to draw on, with coordinates from 0 to 100."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (SIDE, SIDE))
        self._draw = ImageDraw.Draw(self.image)

    def fill(self, outline: Iterable[Point], colour: Colour) -> None:
        self._draw.polygon(_pixels(outline), fill=colour)

    def line(self, points: Iterable[Point], colour: Colour, width: float) -> None:
        self._draw.line(_pixels(points), fill=colour, width=max(1, round(width * SIDE / 100)), joint="curve")

    @contextmanager
    def solid(self, outline: Sequence[Point], colour: Colour, depth: float) -> Iterator[Sheet]:
        """Yield a part to decorate, then cut it to its outline and light it from the top left."""
        part = Sheet()
        part.fill(outline, colour)
        mask = part.image.getchannel("A")
        yield part
        reach = round(depth * SIDE / 100)
        soft = mask.filter(ImageFilter.BoxBlur(reach)).filter(ImageFilter.BoxBlur(reach))
        lit = soft.rotate(0, translate=(-reach, -reach))
        shadow, light = ImageChops.subtract(mask, lit, scale=2.0), ImageChops.subtract(lit, soft)
        surface = part.image.convert("RGB")
        surface.paste((35, 15, 55), mask=shadow)
        surface.paste((255, 250, 235), mask=light)
        self.image.paste(surface, mask=mask)


def _pixels(points: Iterable[Point]) -> list[Point]:
    return [(x * SIDE / 100, y * SIDE / 100) for x, y in points]
