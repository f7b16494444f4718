"""Lakeside scenes. Any object may stand before any of them, so none gives a tag away."""

import math
from random import Random

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from wsolstudio_resources.sample.painting import Colour, mix

WHITE = (255, 255, 255)

# The sky overhead, the sky at the horizon, the land and the water.
LIGHTS: tuple[tuple[Colour, Colour, Colour, Colour], ...] = (
    ((84, 158, 226), (214, 236, 246), (52, 116, 88), (38, 118, 168)),
    ((104, 104, 186), (255, 196, 148), (74, 62, 112), (72, 78, 142)),
    ((134, 190, 214), (255, 236, 190), (98, 132, 70), (56, 142, 152)),
    ((26, 38, 88), (104, 124, 184), (24, 40, 72), (22, 44, 94)),
    ((226, 150, 160), (255, 226, 190), (140, 84, 92), (128, 112, 158)),
    ((146, 172, 190), (232, 238, 234), (62, 98, 104), (82, 126, 140)),
    ((66, 176, 196), (246, 240, 208), (178, 122, 72), (28, 150, 164)),
)


def draw_backdrop(width: int, height: int, random: Random) -> Image.Image:
    overhead, glow, land, water = random.choice(LIGHTS)
    horizon = round(height * random.uniform(0.45, 0.64))
    scene = Image.new("RGB", (width, height))
    scene.paste(_sky(width, horizon, overhead, glow, random))
    for distance in (0.72, 0.48, 0.2):
        rise = height * distance * random.uniform(0.15, 0.5)
        _ridge(scene, horizon, rise, mix(land, mix(glow, overhead, 0.35), distance), random)
    scene.paste(_lake(scene.crop((0, 0, width, horizon)), height - horizon, glow, water, random), (0, horizon))
    for distance in (0.15, 0):
        _ridge(scene, height, height * (distance + random.uniform(0.06, 0.14)), mix(land, glow, distance), random)
    return scene.filter(ImageFilter.GaussianBlur(random.uniform(0.8, 1.6)))


def _gradient(width: int, height: int, top: Colour, bottom: Colour) -> Image.Image:
    return ImageOps.colorize(Image.linear_gradient("L").resize((width, height)), top, bottom)


def _sky(width: int, height: int, overhead: Colour, glow: Colour, random: Random) -> Image.Image:
    sky = _gradient(width, height, overhead, glow)
    haze = Image.new("L", (width // 4, height // 4))
    draw = ImageDraw.Draw(haze)
    for _ in range(random.randint(1, 5)):
        x, y = random.uniform(0, haze.width), random.uniform(0, haze.height * 0.7)
        for _ in range(5):
            left, top = x + random.uniform(-22, 8), y + random.uniform(-3, 3)
            draw.ellipse((left, top, left + random.uniform(12, 30), top + 4), fill=random.randint(90, 190))
    clouds = haze.filter(ImageFilter.GaussianBlur(1.4)).resize(sky.size, Image.Resampling.BILINEAR)
    sky.paste(mix(glow, WHITE, 0.6), mask=clouds)
    return sky


def _ridge(scene: Image.Image, base: int, rise: float, colour: Colour, random: Random) -> None:
    waves = [(random.uniform(0.7, 1.3) * 2.1**octave / 90, random.uniform(0, math.tau)) for octave in range(4)]

    def level(x: int) -> float:
        swell = sum(math.sin(x * pace + phase) / 2.3**octave for octave, (pace, phase) in enumerate(waves))
        return base - rise * (0.62 + swell * 0.34)

    crest = [(x, level(x)) for x in range(0, scene.width + 4, 4)]
    ImageDraw.Draw(scene).polygon([*crest, (scene.width, base), (0, base)], fill=colour)


def _lake(shore: Image.Image, height: int, glow: Colour, water: Colour, random: Random) -> Image.Image:
    reflection = ImageOps.flip(shore).resize((shore.width, height), Image.Resampling.NEAREST)
    lake = Image.blend(_gradient(shore.width, height, mix(water, glow, 0.55), water), reflection, 0.3)
    draw = ImageDraw.Draw(lake, "RGBA")
    for _ in range(50):
        x, y = random.uniform(-20, lake.width), random.uniform(0, height)
        draw.line((x, y, x + random.uniform(8, 20 + y / 2), y), fill=(*glow, random.randint(40, 120)))
    return lake
