"""Which side of an export's split each photo is on."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from wsolstudio.core.groups import Groups
from wsolstudio.core.photo import Photo
from wsolstudio.core.progress import Monitor
from wsolstudio.workflows.near_duplicates import join_near_duplicates


@dataclass(frozen=True)
class Split:
    sides: dict[int, str]
    """By photo id."""
    torn: int
    """Groups that the collection's own split has on several sides."""


def split_photos(photos: Sequence[Photo], validation_share: float, keep_folders: bool, monitor: Monitor) -> Split:
    """A side that came with the collection is kept, and the rest of its group follows it.

    Other groups go by a hash of their content, so a photo keeps its side as the collection grows.
    """
    groups = Groups(len(photos))
    join_near_duplicates(groups, photos, monitor)
    together = defaultdict(list)
    for index, photo in enumerate(photos):
        if photo.picture.frame is not None:
            together["clip", str(photo.picture.path)].append(index)
        if keep_folders:
            together["folder", posixpath.dirname(photo.name)].append(index)
    for members in together.values():
        groups.join_all(members)

    sides: dict[int, str] = {}
    torn, free = 0, []
    for members in groups.members():
        group = [photos[index] for index in members]
        if given := Counter(photo.split for photo in group if photo.split):
            side = max(sorted(given), key=given.__getitem__)
            torn += len(given) > 1
            sides.update({photo.id: photo.split or side for photo in group})
        else:
            free.append((_fraction(min(photo.picture.key for photo in group)), members))

    in_validation = sum(fraction < validation_share for fraction, _ in free)
    if validation_share and not sides:  # Chance must not leave a small collection with a side that trainers refuse.
        in_validation = min(max(in_validation, 1), len(free) - 1)
    for rank, (_, members) in enumerate(sorted(free)):
        sides.update({photos[index].id: "val" if rank < in_validation else "train" for index in members})
    return Split(sides, torn)


def _fraction(key: str) -> float:
    """Hashed again, because the least key of a large group is always small."""
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48
