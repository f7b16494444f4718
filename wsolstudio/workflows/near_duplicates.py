"""Photos that are nearly the same, by their looks or by being one burst. A detector must not be tested on its own
training photos, so each group stays on one side of a split."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from wsolstudio.core.groups import Groups
from wsolstudio.core.photo import Photo
from wsolstudio.core.progress import Monitor

ALIKE_COSINE = 0.95
LINKS_A_PHOTO = 8
"""Enough to hold a group together, where all pairs of a fixed camera's frames would not fit in memory."""
LARGEST_GROUP_SHARE = 0.05
LARGEST_GROUP_AT_LEAST = 12
BURST_GAP_SECONDS = 3.0
LONGEST_BURST = 200
"""More photos than this, without a pause, are a time-lapse or a stopped clock."""

_BLOCK = 2048
_remembered: dict[bytes, NDArray[np.intp]] = {}
"""The last collection's pairs, because an export is planned again each time that an option changes."""


def near_duplicates(photos: Sequence[Photo], monitor: Monitor) -> list[list[Photo]]:
    """The groups of two or more, largest first."""
    if not any(photo.signature for photo in photos):
        monitor.note("Only bursts can be found so far. Localize first, to find look-alikes too.")
    groups = Groups(len(photos))
    join_near_duplicates(groups, photos, monitor)
    found = [[photos[index] for index in group] for group in groups.members() if len(group) > 1]
    return sorted(found, key=len, reverse=True)


def join_near_duplicates(groups: Groups, photos: Sequence[Photo], monitor: Monitor) -> None:
    for burst in _bursts(photos):
        groups.join_all(burst)
    # In the order of their content, so that the groups do not depend on the photos' names.
    signed = sorted((i for i, photo in enumerate(photos) if photo.signature), key=lambda i: photos[i].picture.key)
    if len(signed) < 2:
        return
    signatures = b"".join(photos[index].signature for index in signed)
    vectors = np.frombuffer(signatures, np.int8).reshape(len(signed), -1)
    if (pairs := _remembered.get(signatures)) is None:
        pairs = _alike_pairs(vectors, monitor)
        _remembered.clear()
        _remembered[signatures] = pairs
    # Likeness does not carry over: step by step, it would join all the photos of a uniform collection.
    limit = max(LARGEST_GROUP_AT_LEAST, int(LARGEST_GROUP_SHARE * len(photos)))
    chains = Groups(len(signed))
    for first, second in pairs.tolist():
        chains.join(first, second)
    for chain in chains.members():
        if len(chain) > limit:
            core = list(compress(chain, _all_alike(vectors[chain])))
            if 2 * len(core) <= len(photos):
                groups.join_all([signed[index] for index in core])
    for first, second in pairs.tolist():
        groups.join(signed[first], signed[second], limit)


def _all_alike(signatures: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Those within half the angle of their mean, so that every two of them are alike, as a fixed camera's frames."""
    vectors = signatures.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    mean = vectors.mean(axis=0)
    return vectors @ mean > np.linalg.norm(mean) * np.cos(np.arccos(ALIKE_COSINE) / 2)


def _bursts(photos: Sequence[Photo]) -> Iterator[list[int]]:
    """Folders are not considered: the frames of one burst are often sorted into several."""
    timed = sorted((photo.taken, i) for i, photo in enumerate(photos) if photo.taken and photo.picture.frame is None)
    pauses = np.flatnonzero(np.diff([taken for taken, _ in timed]) > BURST_GAP_SECONDS) + 1
    for run in np.split(np.array([index for _, index in timed]), pauses):
        if 1 < len(run) <= min(LONGEST_BURST, len(photos) - 1):
            yield run.tolist()


def _alike_pairs(signatures: NDArray[np.int8], monitor: Monitor) -> NDArray[np.intp]:
    """(n, 2): each photo with the earlier ones that are most like it. The likest pairs come first."""
    vectors = signatures.astype(np.float32)
    lengths = np.maximum(np.linalg.norm(vectors, axis=1), 1)
    best = np.zeros((len(vectors), LINKS_A_PHOTO), np.float32)
    partners = np.zeros(best.shape, np.intp)
    blocks = [(top, left) for top in range(0, len(vectors), _BLOCK) for left in range(0, top + 1, _BLOCK)]
    for top, left in monitor.track(blocks, "Finding near-duplicates", len(blocks)):
        rows, columns = slice(top, top + _BLOCK), slice(left, left + _BLOCK)
        # Sums of products of int8 are exact in float32, so every processor finds the same pairs.
        products = vectors[rows] @ vectors[columns].T
        if top == left:
            products = np.tril(products, -1)
        products /= lengths[columns]
        hits = np.flatnonzero(products.max(axis=1) / lengths[rows] > np.maximum(best[rows].min(axis=1), ALIKE_COSINE))
        cosines = np.hstack([best[top + hits], products[hits] / lengths[top + hits, None]])
        kept = np.argpartition(cosines, -LINKS_A_PHOTO, axis=1)[:, -LINKS_A_PHOTO:]
        known = np.take_along_axis(partners[top + hits], np.minimum(kept, LINKS_A_PHOTO - 1), axis=1)
        partners[top + hits] = np.where(kept < LINKS_A_PHOTO, known, left + kept - LINKS_A_PHOTO)
        best[top + hits] = np.take_along_axis(cosines, kept, axis=1)
    later, slot = np.nonzero(best > ALIKE_COSINE)
    earlier = partners[later, slot]
    return np.column_stack([earlier, later])[np.lexsort((earlier, later, -best[later, slot]))]
