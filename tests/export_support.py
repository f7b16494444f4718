"""Small collections on disk, as the records that export and evaluation take."""

import hashlib
from itertools import count

import numpy as np
from PIL import Image

from wsolstudio.core.box import Box
from wsolstudio.core.photo import Photo, PhotoState
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Tag
from wsolstudio.imaging.identity import identify
from wsolstudio.workflows.export import export
from wsolstudio.workflows.export_plan import ExportOptions

FORMATS = ("voc", "coco", "yolo")
HOSTILE_TAGS = ("a/b", "<b>&", "=1+1", "..", "CON", "猫", "no", "1e3", 'say "hi": #1', "a%2Fb", "x" * 300, "vélo 🚲")
CAT = Box("cat", (10.0, 8.0, 50.0, 40.0), 0.9)

_ids = count(1)


def record(picture, name, boxes=(CAT,), tags=None, states=(), **facts):
    tags = tuple(dict.fromkeys(box.tag for box in boxes)) if tags is None else tuple(tags)
    return Photo(next(_ids), picture, name, tags, tags, tuple(boxes), frozenset(states), **facts)


def photo_on_disk(folder, name, boxes=(CAT,), size=(96, 64), save=None, **facts):
    """Its pixels depend on its name alone."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(list(name.encode())).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(noise).save(path, **(save or {}))
    return record(identify(path), name, boxes, **facts)


def empty_on_disk(folder, name, **facts):
    return photo_on_disk(folder, name, (), states=(PhotoState.EMPTY, PhotoState.REVIEWED), **facts)


def photo_in_name(folder, name, boxes=(CAT,), frame=None, size=(96, 64), **facts):
    """For work that reads no file."""
    key = hashlib.sha256(f"{name} {frame}".encode()).hexdigest()[:32]
    return record(Picture(key, folder / name, *size, frame), name, boxes, **facts)


def tags_on(photos):
    return [Tag(name) for name in dict.fromkeys(tag for photo in photos for tag in photo.object_tags)]


def export_to(out, photos, monitor=None, tags=None, audit=None, **options):
    return export(photos, tags or tags_on(photos), out, ExportOptions(**options), monitor or Monitor(), audit)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
