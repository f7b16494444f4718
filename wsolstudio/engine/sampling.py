"""Which photos the heads are trained on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from wsolstudio.core.run import Example

TRAINING_PHOTOS = 2000
"""Small heads gain little from more, and with this many, memory does not grow with the collection."""


def training_sample(examples: Sequence[Example], seed: int, size: int = TRAINING_PHOTOS) -> list[Example]:
    """The tagged photos or, of more than `size`, each tag's in turn, those with a person's decisions first."""
    tagged = sorted((example for example in examples if example.tags is not None), key=lambda one: one.picture.key)
    if len(tagged) <= size:
        return tagged
    random.Random(seed).shuffle(tagged)
    by_tag = defaultdict(list)
    for example in sorted(tagged, key=lambda one: not one.decisions):
        for tag in sorted(example.tags or [""]):
            by_tag[tag].append(example)
    in_turn = (example for example in chain.from_iterable(zip_longest(*by_tag.values())) if example)
    return list(islice({example.picture.key: example for example in in_turn}.values(), size))
