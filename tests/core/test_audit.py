from dataclasses import replace

import pytest

from wsolstudio.core.audit import Audit, Check, draw_sample
from wsolstudio.core.box import Box, BoxState
from wsolstudio.core.errors import StudioError

SUGGESTED = Box("cat", (0, 0, 10, 10), 0.8)
ACCEPTED, REJECTED = (replace(SUGGESTED, state=state) for state in (BoxState.ACCEPTED, BoxState.REJECTED))


def audit_of(decisions, population):
    return Audit(tuple(Check(1, SUGGESTED, decided) for decided in decisions), population)


@pytest.mark.parametrize(
    ("decided", "correct"),
    [
        (None, None),
        (ACCEPTED, True),
        (REJECTED, False),
        (Box("cat", (0, 0, 10, 12), state=BoxState.EDITED), True),
        (Box("cat", (0, 0, 10, 30), state=BoxState.EDITED), False),
        (Box("dog", (0, 0, 10, 10), state=BoxState.EDITED), False),
    ],
)
def test_ordinary_decisions_are_the_verdicts(decided, correct):
    assert Check(1, SUGGESTED, decided).correct is correct


@pytest.mark.parametrize(("population", "share"), [(80, 0.5), (2000, 0.3), (2000, 0.8), (2000, 0.97), (2000, 1.0)])
def test_the_interval_holds_the_true_share(population, share):
    held = 0
    for seed in range(200):
        sample = draw_sample(range(population), seed=seed)
        low, high = audit_of(
            [ACCEPTED if id_ < share * population else REJECTED for id_ in sample], population
        ).interval
        assert high - low < 0.27
        held += low - 1e-9 <= share <= high + 1e-9
    assert held >= 0.93 * 200


def test_a_large_population_gives_clopper_and_pearsons_interval():
    assert audit_of([ACCEPTED] * 8 + [REJECTED] * 2, 10**6).interval == pytest.approx((0.4439, 0.9748), abs=1e-4)
    assert audit_of([ACCEPTED] * 60, 10**6).interval == pytest.approx((0.025 ** (1 / 60), 1), abs=1e-4)


def test_checking_every_box_leaves_no_doubt():
    assert audit_of([ACCEPTED] * 3 + [REJECTED], 4).interval == (0.75, 0.75)


def test_skipping_the_hard_boxes_does_not_flatter():
    skipped = audit_of([ACCEPTED] * 40 + [None] * 20, 2000)
    assert skipped.interval == (audit_of([ACCEPTED] * 40 + [REJECTED] * 20, 2000).interval[0], 1)
    assert "Check the other 20" in skipped.summary()


def test_the_sample_depends_on_the_seed_alone():
    assert draw_sample(range(500), seed=1) == draw_sample(range(499, -1, -1), seed=1) != draw_sample(range(500), seed=2)
    assert sorted(draw_sample([3, 1, 2])) == [1, 2, 3]
    with pytest.raises(StudioError, match="Localize first"):
        draw_sample([])
