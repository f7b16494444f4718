"""The sample collection: balloons, fish, mushrooms and sailboats by a lake, drawn from a seed, with known boxes."""

from pathlib import Path
from random import Random

from wsolstudio_resources.sample.backdrops import draw_backdrop
from wsolstudio_resources.sample.collection import Drawing, Sample, save_collection
from wsolstudio_resources.sample.objects import KINDS
from wsolstudio_resources.sample.staging import place_objects

__all__ = ["Sample", "draw_sample"]

PHOTO_SIZES = ((512, 384), (512, 384), (540, 360), (384, 480))
OBJECT_SIZES = {1: (0.42, 0.74), 2: (0.34, 0.56), 3: (0.28, 0.44)}
"""By the number of objects in the photo."""


def draw_sample(folder: Path, photos: int = 60, seed: int = 0) -> Sample:
    """Draw the collection into `folder`. A smaller one is the start of a larger one with the same seed."""
    return save_collection(folder, (_draw_photo(index, Random(f"{seed}/{index}")) for index in range(photos)))


def _draw_photo(index: int, random: Random) -> Drawing:
    scene = draw_backdrop(*random.choice(PHOTO_SIZES), random)
    # The kinds take turns, so that even a handful of photos has them all.
    subject = list(KINDS)[index % len(KINDS)]
    other = random.choice([tag for tag in KINDS if tag != subject])
    (company,) = random.choices([[], [subject], [other], [other, subject]], weights=[9, 4, 5, 2])
    boxes = place_objects(scene, [subject, *company], OBJECT_SIZES[1 + len(company)], random)
    return Drawing(scene, sorted({box.tag for box in boxes}), boxes)
