from random import Random

import pytest

from lector.scoring.reading.increments import EmittedTotal, next_statement


@pytest.mark.parametrize("voiding", [True, False])
def test_durations_follow_a_total_that_rises_and_falls(voiding):
    random, last, live, highest = Random(2), EmittedTotal(), [], 0
    for _ in range(300):
        total_cs = random.choice([0, last.total_cs, random.randrange(5000)])
        step = next_statement(last, total_cs * 10_000 + random.randrange(5000), voiding=voiding)
        assert (step is None) == (total_cs == last.total_cs)
        if step:
            assert (step.emitted.revision, step.emitted.total_cs) == (last.revision + 1, total_cs)
            assert step.duration_cs >= 0
            live, last = [*([] if step.voids_earlier else live), step.duration_cs], step.emitted
        highest = max(highest, total_cs)
        assert sum(live) == (total_cs if voiding else highest)
