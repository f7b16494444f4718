"""Projects made from records and findings alone, with no photo or model behind them."""

from pathlib import Path

import numpy as np

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture
from wsolstudio.core.records import FileRecord
from wsolstudio.core.run import Evidence, Finding, Settings

ROOT = Path("/no/such/photos")
LEFT, RIGHT, LOW = (10.0, 10.0, 40.0, 40.0), (60.0, 10.0, 90.0, 40.0), (30.0, 50.0, 70.0, 78.0)
NEAR_LEFT = (12.0, 11.0, 41.0, 42.0)
TAGS = {"a.jpg": ["cat"], "b.jpg": ["cat", "dog"], "c.jpg": ["dog"], "d.jpg": []}
BOXES = {
    "a.jpg": [Box("cat", LEFT, 0.9), Box("cat", RIGHT, 0.6)],
    "b.jpg": [Box("cat", LEFT, 0.8), Box("dog", RIGHT, 0.7)],
    "c.jpg": [],
    "d.jpg": [Box("dog", LOW, 0.5)],
}


def record(name, tags=(), key=None, root=ROOT, frame=None, size=1, **rest):
    picture = Picture(key or name, root / name, 100, 80, frame)
    return FileRecord(name, size, 1, picture, None if tags is None else tuple(tags), **rest)


def import_tags(store, tags=TAGS, root=ROOT, **options):
    return store.imports.record(root, [record(name, given, root=root) for name, given in tags.items()], **options)


def evidence(tag, agreement=0.75):
    numbers = np.random.default_rng(0)
    heat = numbers.integers(0, 256, (6, 8), np.uint8)
    return Evidence(tag, heat, numbers.random((7, 5), np.float32), numbers.random((2, 3, 5), np.float32), agreement)


def finding(key, boxes, **rest):
    doubt = 1 - max((box.score for box in boxes), default=0.0)
    seen = tuple(evidence(tag) for tag in dict.fromkeys(box.tag for box in boxes))
    return Finding(key, tuple(boxes), seen, doubt, ("The views disagree.",), **rest)


def run(store, boxes=BOXES, faults=None, non_objects=None, trial=False):
    """Returns the examples that training would have seen, by key."""
    with store.writing_run(Settings(), trial) as writer:
        examples = writer.examples(store.photos.ids())
        writer.heads.write_bytes(b"heads")
        writer.add(finding(key, found, tag_faults=(faults or {}).get(key, {})) for key, found in boxes.items())
        writer.finish(non_objects or {}, {"loss": [0.5, 0.25]})
    return {example.picture.key: example for example in examples}


def shown(store, name):
    return [(box.tag, box.rect, box.state.value) for box in store.photos.find(name).boxes]


def names(store, **filters):
    return [photo.name for photo in store.photos.many(store.photos.ids(**filters))]
