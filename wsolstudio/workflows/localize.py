"""A run, from the project's photos to its suggestions."""

import math
import random
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from itertools import chain, zip_longest

from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import PhotoState
from wsolstudio.core.progress import Monitor, Progress
from wsolstudio.core.records import Run
from wsolstudio.core.run import DEVICES, METHODS, QUALITIES, Estimate, Settings
from wsolstudio.core.tag import Role
from wsolstudio.store import Store
from wsolstudio.workflows.freshness import changed_photos

FIXES_WORTH_A_RUN = 20
FEWEST_FIXES = 5
TRIAL_PHOTOS_A_TAG = 10
CURVE_POINTS = 200


class _CurveKeeper(Monitor):
    """Passes everything on to another monitor, and keeps the figures that are plotted."""

    def __init__(self, outer: Monitor) -> None:
        super().__init__(self._pass_on, outer.note, outer.on_boxes)
        self._outer = outer
        self._points: dict[str, list[float]] = defaultdict(list)

    def check(self) -> None:
        super().check()
        self._outer.check()

    def preferred(self) -> tuple[str, ...]:
        return self._outer.preferred()

    def curves(self) -> dict[str, list[float]]:
        return {name: points[:: math.ceil(len(points) / CURVE_POINTS)] for name, points in self._points.items()}

    def _pass_on(self, progress: Progress) -> None:
        for name, value in progress.figures.items():
            if math.isfinite(value):
                self._points[name].append(float(value))
        self._outer.relay(progress)


def localize(
    store: Store,
    settings: Settings,
    monitor: Monitor,
    sample: int | None = None,
    photo_ids: Iterable[int] | None = None,
) -> Run:
    """If it fails, is cancelled or is killed, the project stays as it was."""
    ids, trial = _choose_photos(store, settings, sample, photo_ids)
    if not any(tag.photo_count for tag in store.tags.all() if tag.role is Role.OBJECT):
        raise StudioError("No photo has an object tag, so there is nothing to look for. Tag some photos first.")
    monitor = _CurveKeeper(monitor)
    with store.writing_run(settings, trial) as run, ExitStack() as stack:
        changed = changed_photos(store, ids, monitor)
        monitor.report("Starting")
        examples = run.examples(photo_id for photo_id in ids if photo_id not in changed)

        from wsolstudio.engine import chain as engine

        monitor.check()
        outcome = engine.localize(examples, settings, run.heads, store.id, monitor)
        if isinstance(outcome.findings, Generator):
            stack.enter_context(closing(outcome.findings))
        run.add(outcome.findings)
        monitor.report("Saving the boxes")
        monitor.check()
        run.finish(outcome.non_objects, monitor.curves())
        return store.runs.all()[0]


def estimate(
    store: Store, settings: Settings, sample: int | None = None, photo_ids: Iterable[int] | None = None
) -> Estimate:
    from wsolstudio.engine import estimates

    ids, _ = _choose_photos(store, settings, sample, photo_ids)
    return estimates.estimate([photo.picture for photo in store.photos.each(ids)], settings, store.id)


def worth_another_run(store: Store) -> bool:
    """Whether enough has been decided since the last run to change the boxes that are still to be reviewed."""
    run = store.runs.current()
    if run is None or not store.photos.counts()[PhotoState.TO_REVIEW]:
        return False
    return store.runs.decisions_since() >= min(FIXES_WORTH_A_RUN, max(FEWEST_FIXES, run.photo_count // 10))


def _choose_photos(
    store: Store, settings: Settings, sample: int | None, photo_ids: Iterable[int] | None
) -> tuple[list[int], bool]:
    """The photos of a run, and whether they are only some of the project's."""
    for name, choices in (("method", METHODS), ("quality", QUALITIES), ("device", DEVICES)):
        if getattr(settings, name) not in choices:
            raise StudioError(f"There is no {name} {getattr(settings, name)!r}. Choose from: {', '.join(choices)}.")
    if sample is not None and sample < 1:
        raise StudioError("A trial needs at least one photo.")
    missing = set(store.photos.ids(state=PhotoState.MISSING))
    present = [photo_id for photo_id in store.photos.ids() if photo_id not in missing]
    ids = present if photo_ids is None else [each for each in store.photos.ids(among=photo_ids) if each not in missing]
    if sample is not None and sample < len(ids):
        ids = _trial_sample(store, ids, sample, settings.seed)
    return ids, len(ids) < len(present)


def _trial_sample(store: Store, ids: Sequence[int], size: int, seed: int) -> list[int]:
    """The tags take turns. A small trial keeps to the commonest, since a tag cannot be learned from a photo or two."""
    shuffled = random.Random(seed).sample(ids, len(ids))
    rank = {photo_id: place for place, photo_id in enumerate(shuffled)}
    tags = sorted((tag for tag in store.tags.all() if tag.role is not Role.IGNORED), key=lambda tag: -tag.photo_count)
    groups = [
        sorted(rank.keys() & set(store.photos.ids(tag=tag.name)), key=rank.__getitem__)[:size]
        for tag in tags[: max(2, size // TRIAL_PHOTOS_A_TAG)]
    ]
    turns = (photo_id for turn in zip_longest(*groups) for photo_id in turn if photo_id is not None)
    chosen = set(list(dict.fromkeys(chain(turns, shuffled)))[:size])
    return [photo_id for photo_id in ids if photo_id in chosen]
