"""The kinds of object in the sample. Each function draws a different one every time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from wsolstudio_resources.sample.painting import Point, Sheet, curve, mix, oval

CREAM = (255, 247, 228)
INK = (38, 32, 48)
WOOD = (150, 98, 54)
PAINTS = (
    (226, 58, 62),
    (247, 127, 48),
    (250, 196, 58),
    (72, 168, 104),
    (34, 170, 184),
    (48, 112, 204),
    (136, 88, 190),
    (232, 92, 140),
)


def draw_balloon(sheet: Sheet, random: Random) -> None:
    radius, (first, second, belt) = random.uniform(30, 35), random.sample(PAINTS, 3)
    colours = random.choice([(first, CREAM), (first, CREAM, second), PAINTS])
    dome = [(radius * math.sin(step / 10), 36 - 33 * math.cos(step / 10)) for step in range(21)]
    profile = dome + curve(dome[-1], (radius * 0.68, 62), (7, 76))

    def seam(turn: float) -> list[Point]:
        return [(50 - reach * math.cos(math.pi * turn), y) for reach, y in profile]

    for side in (-1, -0.35, 0.35, 1):
        sheet.line([(50 + 7 * side, 75), (50 + 5.5 * side, 87)], mix(WOOD, INK, 0.6), 0.8)
    sheet.fill(oval(50, 79, 1.8, 3.5), (255, 190, 60))
    with sheet.solid(seam(0) + seam(1)[::-1], CREAM, depth=7) as envelope:
        gores = random.choice([7, 9, 11])
        for gore in range(gores):
            envelope.fill(seam(gore / gores) + seam((gore + 1) / gores)[::-1], colours[gore % len(colours)])
            envelope.line(seam(gore / gores), mix(colours[gore % len(colours)], INK, 0.25), 0.3)
        if random.random() < 0.4:
            envelope.line(curve((10, 42), (50, 54), (90, 42)), mix(belt, INK, 0.3), 6)
        envelope.line(curve((35, 72), (50, 77), (65, 72)), mix(colours[0], INK, 0.55), 5)
    with sheet.solid([(43, 86), (57, 86), (55.5, 97), (44.5, 97)], mix(WOOD, CREAM, 0.25), depth=2) as basket:
        for y, width in ((86.5, 2.5), (91, 0.5), (94, 0.5)):
            basket.line([(40, y), (60, y)], mix(WOOD, INK, 0.35), width)


def draw_fish(sheet: Sheet, random: Random) -> None:
    girth, sway = random.uniform(34, 48), random.uniform(-5, 5)
    skin, fin = random.sample(PAINTS, 2)
    crest, keel = 50 - girth * 0.8, 50 + girth * 0.7
    tail = curve((72, 46), (84, 33), (97, 28 + sway)) + curve((97, 28 + sway), (83, 50), (97, 72 + sway))
    fins = [
        (tail + curve(tail[-1], (84, 67), (72, 54)), (66, 50)),
        (curve((26, 38), (38, crest - 4), (62, crest + 3)) + curve((62, crest + 3), (58, 32), (68, 44)), (36, 52)),
        (curve((38, 62), (44, keel), (58, keel)) + curve((58, keel), (54, 68), (62, 58)), (42, 52)),
    ]
    for outline, root in fins:
        with sheet.solid(outline, fin, depth=2) as part:
            for point in outline[::3]:
                part.line([root, point], mix(fin, INK, 0.25), 0.45)
    outline = curve((3, 51), (24, 48 - girth), (78, 46)) + curve((78, 54), (24, 52 + girth), (3, 51))
    with sheet.solid(outline, skin, depth=5) as body:
        body.fill(oval(34, 54 + girth / 2, 36, 14), mix(skin, CREAM, 0.55))
        if random.random() < 0.5:
            for x in (31, 47, 63):
                band = curve((x - 2, 20), (x + 8, 50), (x - 2, 80))
                body.line(band, mix(skin, INK, 0.7), 7.5)
                body.line(band, CREAM, 5.5)
        else:
            for column, x in enumerate(range(30, 74, 5)):
                for y in range(24 + 3 * (column % 2), 76, 6):
                    body.line(curve((x, y), (x + 5, y + 3), (x, y + 6)), mix(skin, INK, 0.22), 0.55)
        body.line(curve((24, 38), (31, 51), (23, 64)), mix(skin, INK, 0.45), 0.8)
        body.line(curve((3, 51), (7, 55), (12, 54)), mix(skin, INK, 0.7), 0.9)
        body.fill(curve((31, 54), (46, 52), (46, 60)) + curve((46, 60), (39, 68), (31, 54)), mix(fin, INK, 0.12))
    sheet.fill(oval(17, 46, 4.2, 4.2), CREAM)
    sheet.fill(oval(16.5, 46, 2.7, 2.7), INK)
    sheet.fill(oval(15.6, 45, 0.9, 0.9), CREAM)


def draw_mushroom(sheet: Sheet, random: Random) -> None:
    colour = mix(random.choice([*PAINTS[:3], WOOD, *PAINTS[-2:]]), PAINTS[0], random.uniform(0, 0.5))
    half, rim, bend = random.uniform(35, 45), random.uniform(44, 52), random.uniform(-6, 6)
    sheet.fill(oval(50, rim, half - 1, 10), (205, 172, 138))
    for point in oval(50, rim, half - 2, 9.5):
        sheet.line([(50, rim), point], (158, 122, 96), 0.6)
    stalk = curve((42, rim), (42 + bend, 72), (36, 89)) + curve((36, 89), (50, 101), (64, 89))
    with sheet.solid(stalk + curve((64, 89), (58 + bend, 72), (58, rim)), CREAM, depth=4) as part:
        part.line(curve((34, rim + 15), (50, rim + 23), (66, rim + 15)), (218, 196, 164), 2.2)
    left, right, top = (50 - half, rim), (50 + half, rim), (50, random.uniform(4, 11))
    outline = curve(left, (54 - half, top[1] + 1), top) + curve(top, (46 + half, top[1] + 1), right)
    with sheet.solid(outline + curve(right, (50, rim + 7), left), colour, depth=6) as cap:
        for row, y in enumerate((14, 27, 40)):
            for x in range(12 + 9 * (row % 2), 92, 18):
                radius = random.uniform(2.5, 5.2)
                cap.fill(oval(x + random.uniform(-3, 3), y + random.uniform(-2, 3), radius, radius * 0.8), CREAM)


def draw_sailboat(sheet: Sheet, random: Random) -> None:
    mast, belly = random.uniform(46, 52), random.uniform(4, 10)
    paint, trim = mix(random.choice(PAINTS), INK, 0.25), random.choice(PAINTS)
    sheet.line([(mast, 3), (mast, 82)], mix(WOOD, INK, 0.4), 1.8)
    sheet.line([(mast, 12), (94, 77)], INK, 0.4)
    sheet.fill([(mast, 3), (mast - 13, 6), (mast, 9)], trim)
    mainsail = [*curve((mast - 1.5, 10), (28 - belly, 36), (11, 71)), (mast - 1.5, 72)]
    with sheet.solid(mainsail, CREAM, depth=3) as sail:
        for y in random.choice([(), (50, 60), (28, 44, 60)]):
            sail.line(curve((5, y + 2), (30, y - 3), (55, y)), trim, 5)
    sheet.line([(9, 72), (mast, 73)], mix(WOOD, INK, 0.4), 1.5)
    jib = curve((mast + 2, 14), (76 + belly, 36), (89, 72)) + curve((89, 72), (70, 67), (mast + 4, 73))
    with sheet.solid(jib + curve(jib[-1], (mast + belly + 3, 46), jib[0]), trim, depth=3) as sail:
        for y in (34, 48, 61):
            sail.line([(50, y), (95, y - 4)], mix(trim, CREAM, 0.4), 0.5)
    sheet.fill([(30, 81), (32, 75.5), (58, 75.5), (64, 81)], mix(CREAM, WOOD, 0.25))
    deck = curve((6, 78), (50, 83), (97, 76))
    outline = deck + curve((97, 76), (90, 92), (76, 95)) + curve((22, 95), (10, 93), (6, 78))
    with sheet.solid(outline, paint, depth=3) as hull:
        hull.line(deck, CREAM, 4)
        for x in (34, 48, 62):
            hull.fill(oval(x, 87, 2.3, 2.3), CREAM)
            hull.fill(oval(x, 87, 1.4, 1.4), INK)


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Sheet, Random], None]
    tilt: float
    """The most that it leans, in degrees."""
    altitude: tuple[float, float]
    """Where in a photo it is at home, from 0 at the top to 1 at the bottom."""


KINDS = {
    "balloon": Kind(draw_balloon, tilt=10, altitude=(0.02, 0.5)),
    "fish": Kind(draw_fish, tilt=30, altitude=(0.4, 0.95)),
    "mushroom": Kind(draw_mushroom, tilt=14, altitude=(0.75, 0.98)),
    "sailboat": Kind(draw_sailboat, tilt=9, altitude=(0.45, 0.9)),
}
