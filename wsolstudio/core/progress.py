"""How a long job reports what it is doing, and learns that it should stop."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wsolstudio.core.box import Box
from wsolstudio.core.errors import Cancelled

REPORT_EVERY_SECONDS = 0.05


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    """0 if it is not known."""
    seconds_left: float | None = None
    """For this stage."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Points for the live curves: "loss" and "agreement"."""


class Monitor:
    """Passed down through a job. Listeners are called on the job's thread; `cancel` and `prefer` from any.

    `on_boxes` gets a photo's key and its boxes so far, while a run goes on. They are not saved, and may still change.
    """

    def __init__(
        self,
        on_progress: Callable[[Progress], object] = lambda progress: None,
        on_note: Callable[[str], object] = lambda note: None,
        on_boxes: Callable[[str, Sequence[Box]], object] | None = None,
    ) -> None:
        self._on_progress = on_progress
        self._on_note = on_note
        self.on_boxes = on_boxes
        self._preferred: tuple[str, ...] = ()
        self._cancelled = threading.Event()
        self._figures: dict[str, float] = {}

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def prefer(self, keys: Iterable[str]) -> None:
        """Ask a run to take these photos next, by `Picture.key`. Its result does not depend on the order."""
        self._preferred = tuple(keys)

    def preferred(self) -> tuple[str, ...]:
        return self._preferred

    def note(self, text: str) -> None:
        """Tell the user something that does not stop the job, such as a skipped file."""
        self._on_note(text)

    def plot(self, **figures: float) -> None:
        """Send figures with the next report."""
        self._figures.update(figures)

    def report(self, stage: str, done: int = 0, total: int = 0, seconds_left: float | None = None) -> None:
        self.check()
        figures, self._figures = self._figures, {}
        self._on_progress(Progress(stage, done, total, seconds_left, figures))

    def relay(self, progress: Progress) -> None:
        """Report what another monitor was told."""
        self.plot(**progress.figures)
        self.report(progress.stage, progress.done, progress.total, progress.seconds_left)

    def track[T](self, items: Iterable[T], stage: str, total: int) -> Iterator[T]:
        """Yield the items, reporting as they are used. Raises Cancelled between two of them."""
        self.report(stage, 0, total)
        started = reported = time.monotonic()
        for done, item in enumerate(items, 1):
            self.check()
            yield item
            now = time.monotonic()
            if done == total or now - reported >= REPORT_EVERY_SECONDS:
                self.report(stage, done, total, (now - started) / done * (total - done) if total else None)
                reported = now
