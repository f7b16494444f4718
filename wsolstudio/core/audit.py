"""When to stop reviewing: the share of correct boxes, estimated from a random sample that a person checks."""

import math
import random
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import iou
from wsolstudio.core.metrics import MATCH_IOU

SAMPLE_SIZE = 60
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Check:
    """A box of the sample."""

    photo_id: int
    suggested: Box
    decided: Box | None = None
    """What the person made of it, in any state but suggested. None until they have looked."""

    @property
    def correct(self) -> bool | None:
        """A small adjustment leaves a box correct; a move, another tag or a rejection makes it wrong."""
        if self.decided is None:
            return None
        same_object = (
            self.decided.tag == self.suggested.tag and iou(self.decided.rect, self.suggested.rect) >= MATCH_IOU
        )
        return self.decided.state.confirmed and same_object


@dataclass(frozen=True)
class Audit:
    checks: tuple[Check, ...]
    population: int
    """How many suggested boxes the sample was drawn from."""
    seed: int = 0

    @cached_property
    def pending(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.decided is None)

    @property
    def checked(self) -> int:
        return len(self.checks) - len(self.pending)

    @cached_property
    def correct(self) -> int:
        return sum(check.correct is True for check in self.checks)

    @property
    def share(self) -> float | None:
        """Of the checked boxes, from 0 to 1."""
        return self.correct / self.checked if self.checked else None

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Holds the share of correct boxes in the population at least 95% of the time.

        An unchecked box counts as wrong for the lower end and as correct for the upper, since people skip hard ones.
        """
        size, wrong = len(self.checks), self.checked - self.correct
        return (
            _fewest(self.correct, size, self.population) / self.population,
            1 - _fewest(wrong, size, self.population) / self.population,
        )

    def summary(self) -> str:
        if self.share is None:
            return f"None of the sample's {len(self.checks)} boxes has been checked yet."
        low, high = self.interval
        rest = f" Check the other {len(self.pending)} to narrow the interval." if self.pending else ""
        return (
            f"{self.correct} of {self.checked} checked boxes were correct: {self.share:.0%} "
            f"(95% interval {math.floor(100 * low)}% to {math.ceil(100 * high)}%).{rest}"
        )


def draw_sample(box_ids: Sequence[int], size: int = SAMPLE_SIZE, seed: int = 0) -> list[int]:
    """Some of the suggested boxes, each as likely as any other, in the order in which to check them."""
    if size < 1:
        raise StudioError("A sample needs at least one box.")
    if not box_ids:
        raise StudioError("There are no suggested boxes to check. Localize first.")
    return random.Random(seed).sample(sorted(box_ids), min(size, len(box_ids)))


def _fewest(seen: int, size: int, population: int) -> int:
    """The fewest boxes of a kind that the population may hold, if a sample has `seen` of them.

    Clopper and Pearson's exact bound, for draws without replacement.
    """

    all_ways = _log_ways(population, size)

    def plausible(held: int) -> bool:
        ways = (_log_ways(held, k) + _log_ways(population - held, size - k) for k in range(seen, size + 1))
        return sum(math.exp(each - all_ways) for each in ways) > (1 - CONFIDENCE) / 2

    return bisect_left(range(population + 1), True, key=plausible)


def _log_ways(count: int, chosen: int) -> float:
    if chosen > count:
        return -math.inf
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)
