from itertools import combinations
from random import Random

import pytest

from lector.scoring.reading.increments import EmittedTotal, fewest_voids, next_statement


@pytest.mark.parametrize("voiding", [True, False])
def test_durations_follow_a_total_that_rises_and_falls(voiding):
    random, last, live, highest = Random(2), EmittedTotal(), [], 0
    for revision in range(1, 300):
        total_cs = random.choice([0, last.total_cs + random.randrange(900), random.randrange(5000)])
        voided = fewest_voids(live, sum(live) - total_cs) if voiding else []
        last, duration_cs = next_statement(last, total_cs, sum(live[place] for place in voided))
        assert (last.revision, last.total_cs) == (revision, total_cs)
        assert duration_cs >= 0
        live = [*(one for place, one in enumerate(live) if place not in voided), duration_cs]
        highest = max(highest, total_cs)
        assert sum(live) == last.durations_cs == (total_cs if voiding else highest)


def test_no_fewer_voids_would_do():
    random = Random(3)
    for _ in range(300):
        durations = [random.randrange(20) for _ in range(6)]
        excess = random.randint(1, sum(durations))
        voided = fewest_voids(durations, excess)
        assert sum(durations[place] for place in voided) >= excess
        assert all(sum(fewer) < excess for fewer in combinations(durations, len(voided) - 1))


def test_the_newest_that_is_enough_is_voided():
    assert fewest_voids([900, 30, 40, 5], 30) == [2]
