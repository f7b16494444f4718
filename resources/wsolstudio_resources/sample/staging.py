"""Puts objects into a scene, and knows exactly where they are."""

from collections.abc import Sequence
from random import Random

from PIL import Image, ImageOps

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import intersections
from wsolstudio_resources.sample.objects import KINDS
from wsolstudio_resources.sample.painting import Sheet

PLACES_TO_TRY = 30


def draw_object(tag: str, side: int, random: Random) -> Image.Image:
    """One object in a random pose, cut to its outline, with `side` pixels on its longer side."""
    kind, sheet = KINDS[tag], Sheet()
    kind.draw(sheet, random)
    image = ImageOps.mirror(sheet.image) if random.random() < 0.5 else sheet.image
    image = image.rotate(random.uniform(-kind.tilt, kind.tilt), Image.Resampling.BILINEAR, expand=True)
    return ImageOps.contain(image.crop(image.getbbox()), (side, side), Image.Resampling.HAMMING)


def place_objects(scene: Image.Image, tags: Sequence[str], sizes: tuple[float, float], random: Random) -> list[Box]:
    """Paint one object for each tag, leaving out any that finds no free place. Sizes are shares of the shorter side."""
    boxes: list[Box] = []
    for tag in tags:
        image = draw_object(tag, round(min(scene.size) * random.uniform(*sizes)), random)
        for _ in range(PLACES_TO_TRY):
            x = round((scene.width - image.width) * random.uniform(0.03, 0.97))
            y = round((scene.height - image.height) * random.uniform(*KINDS[tag].altitude))
            rect = (x, y, x + image.width, y + image.height)
            if not intersections(rect, [box.rect for box in boxes]).any():
                scene.paste(image, (x, y), image)
                boxes.append(Box(tag, rect))
                break
    return boxes
